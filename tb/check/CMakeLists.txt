bitexact_part(check HOT USES bitexact::design)
