bitexact_part(sim HOT USES bitexact::dut bitexact::check)
