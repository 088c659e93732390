// Divides signed values by 2**shift with one of nine roundings, and adds an offset.
// Latency 3, in cycles with en_i high: shift, add the low part, add the high part.
// Every shift is right, from 0 to far past Width. Rounding alone never overflows: only a value that
// has been at least halved goes up. A rounding that is not built acts as Floor.
module bx_round_shift #(
  parameter int Lanes      = 1,
  parameter int Width      = 64,
  parameter int ShiftWidth = 7,
  parameter int Roundings  = bx_pkg::AllRoundings
) (
  input  logic                             clk_i,
  input  logic                             en_i,
  input  logic [          Lanes*Width-1:0] value_i,
  input  logic [     Lanes*ShiftWidth-1:0] shift_i,
  input  logic [bx_pkg::RoundingWidth-1:0] rounding_i,
  input  logic [                Width-1:0] offset_i,
  output logic [          Lanes*Width-1:0] rounded_o
);
  if (Lanes < 1 || Width < 2 || ShiftWidth < 1) begin : gen_bad_size
    Lanes_and_ShiftWidth_must_be_at_least_1_and_Width_at_least_2 u_error ();
  end

  // A register cuts the adder's carry chain. The low part is the shorter, since it has to wait for
  // the decision to round up.
  localparam int LowWidth = (Width + 2) / 3;
  localparam int HighWidth = Width - LowWidth;

  // A rounding is a truth table that says when the floor goes up by one. Its index is four facts
  // about the value, and these are their columns.
  localparam logic [15:0] OddFloor = 16'hff00;
  localparam logic [15:0] Negative = 16'hf0f0;
  localparam logic [15:0] Guard = 16'hcccc;  // The highest dropped bit is set.
  localparam logic [15:0] Sticky = 16'haaaa;  // Some lower dropped bit is set.
  localparam logic [15:0] Never = 16'h0000;

  localparam int Codes = $clog2(bx_pkg::AllRoundings);

  // What the lanes share, beside the stage that needs it.
  logic [Codes-1:0] chosen;  // One-hot, or zero for a rounding that is not built.
  logic [15:0] table_d, table_q;
  logic [Width-1:0] offset_q;
  logic [HighWidth-1:0] high_offset_q;

  assign chosen = Codes'(Roundings) & (Codes'(1) << rounding_i);
  assign table_d = {16{chosen[bx_pkg::Floor]}}    & Never
                 | {16{chosen[bx_pkg::Ceil]}}     & (Guard | Sticky)
                 | {16{chosen[bx_pkg::Trunc]}}    & (Guard | Sticky) & Negative
                 | {16{chosen[bx_pkg::Odd]}}      & (Guard | Sticky) & ~OddFloor
                 | {16{chosen[bx_pkg::HalfUp]}}   & Guard
                 | {16{chosen[bx_pkg::HalfDown]}} & Guard & Sticky
                 | {16{chosen[bx_pkg::HalfAway]}} & Guard & (Sticky | ~Negative)
                 | {16{chosen[bx_pkg::HalfZero]}} & Guard & (Sticky | Negative)
                 | {16{chosen[bx_pkg::HalfEven]}} & Guard & (Sticky | OddFloor);

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      table_q       <= table_d;
      offset_q      <= offset_i;
      high_offset_q <= offset_q[Width-1:LowWidth];
    end
  end

  for (genvar i = 0; i < Lanes; i++) begin : gen_lane
    // Stage 1: the floor, and what it drops.
    logic signed [Width-1:0] value, floor_d, floor_q;
    logic [ShiftWidth-1:0] shift;
    logic [Width-1:0] dropped, below_guard;
    logic guard, sticky;
    logic [2:0] facts_d, facts_q;  // The table's index, less the floor's own bit 0.

    assign value       = value_i[i*Width+:Width];
    assign shift       = shift_i[i*ShiftWidth+:ShiftWidth];
    assign floor_d     = value >>> shift;
    assign dropped     = ~({Width{1'b1}} << shift);
    assign below_guard = dropped >> 1;
    assign guard       = |(value & (dropped ^ below_guard));
    // A shift past Width drops copies of the sign too, so the sign bit itself turns sticky.
    assign sticky      = |(value & below_guard) | (value[Width-1] & (32'(shift) > Width));
    assign facts_d     = {value[Width-1], guard, sticky};

    // Stage 2: the low part of the sum. Rounding up is its carry in, and its top bit its carry out.
    logic up;
    logic [LowWidth:0] low_d, low_q;
    logic [HighWidth-1:0] high_d, high_q;

    assign up     = 1'(table_q >> {floor_q[0], facts_q});
    assign low_d  = {1'b0, floor_q[LowWidth-1:0]} + {1'b0, offset_q[LowWidth-1:0]}
                  + {{LowWidth{1'b0}}, up};
    assign high_d = floor_q[Width-1:LowWidth];

    // Stage 3: the high part.
    logic [Width-1:0] rounded_d, rounded_q;

    assign rounded_d = {high_q + high_offset_q + HighWidth'(low_q[LowWidth]), low_q[LowWidth-1:0]};

    always_ff @(posedge clk_i) begin
      if (en_i) begin
        floor_q   <= floor_d;
        facts_q   <= facts_d;
        low_q     <= low_d;
        high_q    <= high_d;
        rounded_q <= rounded_d;
      end
    end

    assign rounded_o[i*Width+:Width] = rounded_q;
  end
endmodule
