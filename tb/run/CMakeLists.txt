bitexact_part(run USES bitexact::sim bitexact::stimulus bitexact::vectors)
