// Two stages behind handshakes that scale, round half up and saturate. Its faults are too rare for
// a simulation to meet, or need a certain history.
module provable (
  input  logic               clk,
  input  logic               rst_n,
  input  logic        [7:0]  fault,
  input  logic        [4:0]  shift,  // Configuration.
  input  logic               in_valid,
  output logic               in_ready,
  input  logic signed [31:0] acc,
  input  logic        [15:0] multiplier,
  output logic               out_valid,
  input  logic               out_ready,
  output logic signed [15:0] out
);
  localparam logic [7:0] OneInput = 1, OneProduct = 2, AfterOneValue = 3, InAStall = 4;
  localparam logic [7:0] NoReset = 5, LateCase = 6, Hangs = 7;
`ifdef SYNTHESIS
  localparam logic [7:0] InSynthesisOnly = 9, Undefined = 10;
`else
  localparam logic [7:0] InSimulationOnly = 8;
`endif
  // These are right.
  localparam logic [7:0] Magnitudes = 11, TwoHalves = 12;

  logic signed [48:0] product, product_q, rounded;
  logic        [47:0] unsigned_product;
  logic        [31:0] magnitude, before_q;
  logic        [15:0] limited;
  logic        [9:0]  count_q;
  logic               valid_q, spoil, spoil_q, stuck_q;

  assign in_ready = (!out_valid || out_ready) && !(fault == Hangs && stuck_q);
  assign magnitude = acc[31] ? -acc : acc;
  assign unsigned_product = 48'(magnitude) * 48'(multiplier);
  assign rounded = (product_q + $signed(49'd1 << shift >> 1)) >>> shift;
  assign limited = rounded > 32767 ? 16'h7fff : rounded < -32768 ? 16'h8000 : rounded[15:0];

  always_comb begin
    product = 49'(acc) * $signed(49'(multiplier));
    if (fault == Magnitudes) product = acc[31] ? -49'(unsigned_product) : 49'(unsigned_product);
    if (fault == TwoHalves)
      product = (49'(acc) * $signed(49'(multiplier[15:8])) <<< 8)
          + 49'(acc) * $signed(49'(multiplier[7:0]));
    case (fault)
      OneInput:         spoil = {acc, multiplier} == 48'h1234_5678_9abc;
      OneProduct:       spoil = product == 49'sd1000000007 * 49'sd40009;
      AfterOneValue:    spoil = before_q == 32'h0bad_cafe && valid_q;
      LateCase:         spoil = count_q == 10'd700 && acc == 32'h0bad_cafe;
`ifdef SYNTHESIS
      InSynthesisOnly:  spoil = acc[0];
      Undefined:        spoil = 1'bx;
`else
      InSimulationOnly: spoil = acc[0];
`endif
      default:          spoil = 1'b0;
    endcase
  end

  always_ff @(posedge clk) begin
    if (!out_valid || out_ready) begin
      {valid_q, product_q, spoil_q} <= {in_valid && in_ready, product, spoil};
      {out_valid, out} <= {valid_q, limited ^ 16'(spoil_q)};
      if (in_valid) {before_q, count_q} <= {acc, count_q + 10'd1};
      if (in_valid && acc == 32'h0bad_cafe) stuck_q <= 1'b1;
    end else if (fault == InAStall && valid_q && product_q[31:0] == 32'h0bad_cafe) begin
      product_q <= ~product_q;
    end
    if (!rst_n) begin
      {out_valid, count_q, stuck_q} <= '0;
      if (fault != NoReset) valid_q <= 1'b0;
      else valid_q <= valid_q;
    end
  end
endmodule
