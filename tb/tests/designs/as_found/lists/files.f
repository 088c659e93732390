// Paths are relative to this list.
../rtl/halve.v

../rtl/as_found.sv  // the top
