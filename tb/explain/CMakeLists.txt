bitexact_part(explain USES bitexact::report)
