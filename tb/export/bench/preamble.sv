// The parts of a bench that `bitexact export` writes. They are the same for every design, and are Verilog-2001.
//
// One process, in bench_run, does everything: it moves the clock and calls the tasks of the other parts. Inputs change
// a tenth of a period after the clock edge, and outputs are read a twentieth before the next, so nothing can race.
`timescale 1ns / 1ps
