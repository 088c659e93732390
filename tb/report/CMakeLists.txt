bitexact_part(report USES bitexact::run)
