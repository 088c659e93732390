// A one-register multiplier that can misbehave as a program: it stops, crashes, spins or chatters
// when x is -128.
module unruly (
  input  logic    clk,
  input  int      fault,
  input  byte     x,
  input  byte     w,
  output shortint product
);
  typedef enum int {
    Finishes = 1,
    Stops = 2,
    Fatal = 3,
    Errors = 4,
    Crashes = 5,
    Aborts = 6,
    Exits = 7,
    Oscillates = 8,
    Spins = 9,
    UniqueCaseFails = 10,
    // The rest are odd, but right.
    Chatters = 11,
    Warns = 12
  } fault_e;

  /* verilator lint_off UNOPTFLAT */
  logic provoked, ring;
  /* verilator lint_on UNOPTFLAT */

  assign provoked = x == -128;
  assign ring = fault == Oscillates && provoked && !ring;

  always @(posedge clk) begin
    product <= x * w + (ring ? 16'sd1 : 16'sd0);
    if (provoked) begin
      case (fault)
        Finishes: $finish;
        Stops:    $stop;
        Fatal:    $fatal(1, "x is %0d", x);
        Errors:   $error("x is %0d", x);
        Crashes:  $c("*static_cast<volatile int*>(nullptr) = 1;");
        Aborts:   $c("std::abort();");
        Exits:    $c("std::exit(0);");
        Spins:    while ($urandom % 2 < fault) $write("");
        Chatters: $display("{\"verdict\": \"chatter\"} %0d", w);
        Warns:    $warning("x is %0d", x);
        default:  ;
      endcase
      unique case (1'b1)
        provoked: ;
        fault == UniqueCaseFails: ;
      endcase
    end
  end
endmodule
