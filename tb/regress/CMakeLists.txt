bitexact_part(regress USES bitexact::report)
