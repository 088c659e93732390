// A two-stage conversion block whose settings sit in one packed configuration word.
typedef struct packed {
  logic signed [7:0] zero_point;  // [23:16]
  logic        [3:0] spare;       // [15:12]
  logic signed [3:0] exponent;    // [11:8]: 3 - shift
  logic        [7:0] gain;        // [7:0]: twice the multiplier
} config_t;

module configured
  import arith_pkg::*;
(
  input  logic    clk,
  input  logic    rst,
  input  int      fault,
  input  config_t cfg,
  input  logic    in_valid,
  input  shortint acc,
  output logic    out_valid,
  output byte     out
);
  typedef enum int {
    ReadsConfigOnce = 1,
    NeedsAGap = 2,
    ExponentInverted = 3
  } fault_e;

  config_t before_q, first_q, used;
  shortint acc_q;
  logic    valid_q, seen_q;
  int      exponent, places;

  assign exponent = int'($signed(used.exponent));
  assign used     = fault == ReadsConfigOnce ? first_q : cfg;
  assign places   = 3 + (fault == ExponentInverted ? ~exponent : -exponent);

  always_ff @(posedge clk) begin
    before_q <= cfg;
    if (in_valid && !seen_q) {first_q, seen_q} <= {cfg, 1'b1};
    if (!(fault == NeedsAGap && valid_q)) acc_q <= acc;
    out <= byte'(saturate(round(HalfEven, wide_t'(acc_q) * wide_t'(used.gain), places + 1) +
                          wide_t'($signed(used.zero_point)), 8));
    {out_valid, valid_q} <= {valid_q, in_valid};
    if (rst) begin
      {out_valid, valid_q, seen_q} <= 0;
    end else begin
      assert (cfg == before_q || !valid_q && !out_valid)
      else $error("promise: configuration changes only while the design is empty");
      assert (cfg.spare == before_q.spare && (!seen_q || cfg.spare == used.spare))
      else $error("promise: bits that nothing binds are held constant");
    end
  end
endmodule
