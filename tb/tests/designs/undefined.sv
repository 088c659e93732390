// A register that passes its input on. Each fault leaves the result open for one input in 2^32, in a
// way that one tool may well resolve to the right value. Without a fault it has the same
// constructs, and others that the slang front end refuses as they are written.
// synthesis translate_off
`define UNDEFINED_SIMULATION
// synthesis translate_on
module undefined #(
  parameter Table = "../designs/undefined.hex"
) (
  input  logic        clk,
  input  logic [7:0]  fault,
  input  logic [31:0] a,
  output logic [31:0] y
);
  localparam logic [7:0] CaseDefault = 1, BitSelect = 2, PartSelect = 3, PastMemory = 4;
  localparam logic [7:0] NotInFile = 5, Division = 6, Remainder = 7, Power = 8, UniqueMisses = 9;
  localparam logic [7:0] UniqueOverlaps = 10, UniqueIf = 11, FullCase = 12, Undriven = 13;
  localparam logic [7:0] Floating = 14, HiddenMacro = 15;

  // The fault in this cycle.
  logic [7:0] now;
  assign now = a == 32'h1234_5679 ? fault : 8'd0;

  // All of these are 0 unless they are x.
  logic [15:0] errors;
  logic [2:0]  three;
  /* verilator lint_off UNUSED */
  logic [1:0]  past_end;
  /* verilator lint_on UNUSED */
  logic [1:0]  file_address, divisor, quotient, remainder, part;
  logic signed [1:0] exponent;
  (* rom_style = "block" *) logic memory[2];
  logic from_file[4];
  /* verilator lint_off UNDRIVEN */
  wire undriven, floating;
  /* verilator lint_on UNDRIVEN */
  supply0 ground;

  /* verilator lint_off INITIALDLY */
  initial for (int i = 0; i < 2; i++) memory[i] <= 1'b0;
  /* verilator lint_on INITIALDLY */
  initial $readmemh(Table, from_file, 0, 2);

  assign floating = now == Floating ? 1'bz : 1'b0;
  assign three = {3{ground}};
  assign past_end = {now == PastMemory, a[0]};
  assign file_address = {a[0], now == NotInFile};
  assign divisor = now == Division || now == Remainder ? 2'd0 : 2'd1;
  assign quotient = 2'd0 / divisor;
  assign remainder = 2'd0 % divisor;
  assign exponent = now == Power ? -2'sd1 : 2'sd1;
  assign part = three[2'(now == PartSelect) << 1 +: 2];

  always_comb begin
    errors = '0;
    case (now)
      CaseDefault: errors[0] = 1'bx;
      default: ;
    endcase
    errors[1] = three[{2{now == BitSelect}}];
    errors[2] = |part;
    /* verilator lint_off WIDTH */
    errors[3] = memory[past_end];
    /* verilator lint_on WIDTH */
    errors[4] = from_file[file_address];
    errors[5] = now == Division && quotient != 0;
    errors[6] = now == Remainder && remainder != 0;
    errors[7] = 2'sd0 ** exponent != 2'sd0;
    /* verilator lint_off CASEINCOMPLETE */
    unique case (8'(now == UniqueMisses))
      8'd0: ;
      8'd2: errors[8] = 1'b1;
    endcase
    unique case (1'b1)
      a[0]: ;
      now == UniqueOverlaps: ;
      a == 0 && now != 0: errors[9] = 1'b1;
      default: ;
    endcase
    unique if (now != UniqueIf) errors[10] = 1'b0;
    else if (a == 0 && now != 0) errors[10] = 1'b1;
    case (2'(now == FullCase))  // synopsys full_case
      2'd0: ;
      2'd2: errors[11] = 1'b1;
    endcase
    /* verilator lint_on CASEINCOMPLETE */
    errors[12] = now == Undriven && undriven;
    repeat (2) errors[13] = !errors[13];
    errors[14] = floating;
    errors[15] = now == HiddenMacro;
`ifdef UNDEFINED_SIMULATION
    errors[15] = 1'b0;
`endif
  end

  always_ff @(posedge clk) begin
    y <= a ^ 32'(errors);
    if (fault > HiddenMacro) $fatal(1, "no such fault; (see the list)");
  end
endmodule
