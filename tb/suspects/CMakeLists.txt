bitexact_part(suspects USES bitexact::run)
# The interpreter runs once for each change that is tried.
set_source_files_properties(interpreter.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)
