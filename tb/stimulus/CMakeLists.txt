bitexact_part(stimulus HOT USES bitexact::support)
