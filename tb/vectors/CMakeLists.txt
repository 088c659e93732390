bitexact_part(vectors HOT USES bitexact::support)
