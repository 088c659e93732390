bitexact_part(design USES bitexact::formula)
