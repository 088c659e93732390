// Included by rtl/halve.v.
`define PLACES 1
