bitexact_part(network_run USES bitexact::network bitexact::explain)
