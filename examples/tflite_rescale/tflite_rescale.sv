// Rescales int32 sums to int8 as TensorFlow Lite's reference kernels do, Lanes channels at a time,
// behind AXI4-Stream handshakes. Each channel has its own scale. The cfg_ inputs come from control
// registers and must stay steady while data is inside. Latency 2.
module tflite_rescale #(
  parameter int Lanes = 4
) (
  input  logic                   aclk,
  input  logic                   aresetn,
  input  logic [Lanes-1:0][30:0] cfg_mult,   // Q0.31
  input  logic [Lanes-1:0][4:0]  cfg_shift,  // The right shift after the Q0.31 multiply.
  input  logic signed [7:0]      cfg_zero_point,
  input  logic                   cfg_relu,
  input  logic                   s_axis_tvalid,
  output logic                   s_axis_tready,
  input  logic [32*Lanes-1:0]    s_axis_tdata,
  output logic                   m_axis_tvalid,
  input  logic                   m_axis_tready,
  output logic [8*Lanes-1:0]     m_axis_tdata
);
  logic               high_valid_q;
  logic signed [33:0] lowest;

  assign s_axis_tready = !m_axis_tvalid || m_axis_tready;
  assign lowest        = cfg_relu ? 34'(cfg_zero_point) : -34'sd128;

  always_ff @(posedge aclk) begin
    if (!aresetn) {m_axis_tvalid, high_valid_q} <= '0;
    else if (s_axis_tready) {m_axis_tvalid, high_valid_q} <= {high_valid_q, s_axis_tvalid};
  end

  for (genvar i = 0; i < Lanes; i++) begin : gen_lane
    logic signed [63:0] product;
    logic signed [33:0] high_q, nudge, value;

    assign product = 64'($signed(s_axis_tdata[32*i+:32])) * $signed(64'(cfg_mult[i]));
    // A half, less one below zero, sends ties away from zero. A shift of 0 gets no nudge.
    assign nudge   = ((34'sd1 <<< cfg_shift[i]) - $signed(34'(high_q < 0))) >>> 1;
    assign value   = ((high_q + nudge) >>> cfg_shift[i]) + 34'(cfg_zero_point);

    always_ff @(posedge aclk) begin
      if (s_axis_tready) begin
        high_q               <= 34'((product + 64'sh4000_0000) >>> 31);  // Ties up.
        m_axis_tdata[8*i+:8] <= value > 127 ? 8'd127 : value < lowest ? lowest[7:0] : value[7:0];
      end
    end
  end
endmodule
