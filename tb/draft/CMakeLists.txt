bitexact_part(draft USES bitexact::dut)
