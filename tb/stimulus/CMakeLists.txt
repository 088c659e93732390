bitexact_part(stimulus USES bitexact::formula)
# Only these run once a value.
set_source_files_properties(random_cases.cpp sweep.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:>:-O3>)
