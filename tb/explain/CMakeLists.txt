bitexact_part(explain USES bitexact::run bitexact::suspects)
