// One sum of two terms a beat, with faults that take an experiment or a pair of hypotheses to explain. Latency 1.
module subtle (
  input  logic       clk,
  input  logic       rst,
  input  int         fault,
  input  logic       in_valid,
  input  logic       in_last,
  input  logic [7:0] terms,
  input  byte        x[2],
  input  byte        w[2],
  output logic       out_valid,
  output int         raw
);
  typedef enum int {
    SignThenWidth = 1,
    InvertsOneLane = 2,
    GarblesOneLane = 3,
    GarblesFirstCase = 4,
    GarblesOneLength = 5,
    GarblesBackToBack = 6,
    SelectsOutside = 7,
    StartsUnset = 8,
    Prints = 9,
    DropsLastBeat = 10,
    AddsWhileIdle = 11,
    Stops = 12,
    DividesByZero = 13,
    LateTap = 14,
    MixesSigns = 15
  } fault_e;

  int         sum_q, next, total;
  byte        w_q[2];
  logic [7:0] unset_q;
  logic [5:0] zeros;
  logic       was_valid_q, is_first_case_q, outside;

  // By no rule that a hypothesis has.
  function automatic int garbled(int value);
    return value ^ (value >>> 3) * 5;
  endfunction

  function automatic int term(logic k);
    int product = int'(x[k]) * int'(w[k]);
    case (fault)
      SignThenWidth:     return (int'(x[k]) & 255) * int'(w[k]) << 17 >>> 17;
      InvertsOneLane:    return k ? ~int'(x[k]) * int'(w[k]) : product;
      GarblesOneLane:    return k ? garbled(product) : product;
      GarblesBackToBack: return was_valid_q ? garbled(product) : product;
      LateTap:           return int'(x[k]) * int'(w_q[k]);
      MixesSigns:        return int'(shortint'(x[k] * $unsigned(w[k])));
      default:           return product;
    endcase
  endfunction

  assign zeros   = {6{rst}};
  assign outside = zeros[x[0][2:0]];
  assign next    = sum_q + term(0) + term(1);

  always_comb begin
    case (fault)
      GarblesFirstCase: total = is_first_case_q ? garbled(next) : next;
      GarblesOneLength: total = terms == 5 ? garbled(next) : next;
      SelectsOutside:   total = next + int'(outside);
      DividesByZero:    total = next + int'(rst) / int'(w[0]);
      StartsUnset:      total = next + int'(unset_q);
      Prints:           total = next + 1;
      DropsLastBeat:    total = sum_q + (terms <= 2 && is_first_case_q ? int'(unset_q) : 0);
      default:          total = next;
    endcase
  end

  always_ff @(posedge clk) begin
    was_valid_q <= in_valid;
    out_valid   <= in_valid && in_last && (fault != Stops || is_first_case_q);
    if (in_valid || fault == AddsWhileIdle) sum_q <= in_valid && in_last ? 0 : next;
    if (in_valid) w_q <= w;
    if (in_valid && in_last) begin
      raw <= total;
      is_first_case_q <= 0;
      if (!is_first_case_q) unset_q <= 0;
      if (fault == Prints) $display("total=%0d <b>%c[2J", total, 8'd27);
    end
    if (rst) begin
      {was_valid_q, out_valid, is_first_case_q} <= 3'b001;
      sum_q <= 0;
    end
  end
endmodule
