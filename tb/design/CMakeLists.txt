bitexact_part(design USES bitexact::support)
