// Divides signed values by 2**shift with one of nine roundings and adds an offset, in one register
// stage. Every shift is right, from 0 to far past Width. Rounding alone never overflows: only a
// value that has been at least halved goes up. A rounding that is not built acts as Floor.
module bx_round_shift #(
  parameter int Lanes      = 1,
  parameter int Width      = 64,
  parameter int ShiftWidth = 7,
  parameter int Roundings  = 'h1ff  // One bit for each bx_pkg::rounding_e to build.
) (
  input  logic                        clk_i,
  input  logic                        en_i,
  input  logic [     Lanes*Width-1:0] value_i,
  input  logic [Lanes*ShiftWidth-1:0] shift_i,
  input  logic [                 3:0] rounding_i,  // bx_pkg::rounding_e
  input  logic [           Width-1:0] offset_i,
  output logic [     Lanes*Width-1:0] rounded_o
);
  if (Lanes < 1 || Width < 2 || ShiftWidth < 1) begin : gen_bad_size
    Lanes_and_ShiftWidth_must_be_at_least_1_and_Width_at_least_2 u_error ();
  end

  // A rounding is a truth table that says when the floor goes up by one. Its index is four facts
  // about the value, and these are their columns.
  localparam logic [15:0] Negative = 16'hff00;
  localparam logic [15:0] OddFloor = 16'hf0f0;
  localparam logic [15:0] Guard = 16'hcccc;  // The highest dropped bit is set.
  localparam logic [15:0] Sticky = 16'haaaa;  // Some lower dropped bit is set.

  function automatic logic [15:0] truth_table(input logic [3:0] rounding);
    case (rounding)
      bx_pkg::Ceil:     truth_table = Guard | Sticky;
      bx_pkg::Trunc:    truth_table = (Guard | Sticky) & Negative;
      bx_pkg::Odd:      truth_table = (Guard | Sticky) & ~OddFloor;
      bx_pkg::HalfUp:   truth_table = Guard;
      bx_pkg::HalfDown: truth_table = Guard & Sticky;
      bx_pkg::HalfAway: truth_table = Guard & (Sticky | ~Negative);
      bx_pkg::HalfZero: truth_table = Guard & (Sticky | Negative);
      bx_pkg::HalfEven: truth_table = Guard & (Sticky | OddFloor);
      default:          truth_table = '0;
    endcase
    if (!Roundings[5'(rounding)]) truth_table = '0;
  endfunction

  function automatic logic [Width-1:0] round_shift(
      input logic [Width-1:0] value, input logic [ShiftWidth-1:0] shift, input logic [15:0] up,
      input logic [Width-1:0] offset);
    logic [Width-1:0] floor, dropped, below_guard;
    logic negative, guard, sticky;
    negative = value[Width-1];
    floor = $signed(value) >>> shift;
    dropped = ~({Width{1'b1}} << shift);
    below_guard = dropped >> 1;
    guard = |(value & (dropped ^ below_guard));
    // A shift past Width drops copies of the sign too, so the sign bit itself turns sticky.
    sticky = |(value & below_guard) | (negative & (32'(shift) > Width));
    round_shift = floor + offset + Width'(up[{negative, floor[0], guard, sticky}]);
  endfunction

  always_ff @(posedge clk_i) begin
    if (en_i) begin : stage
      logic [15:0] up;
      up = truth_table(rounding_i);
      for (int i = 0; i < Lanes; i++) begin
        rounded_o[i*Width+:Width] <=
            round_shift(value_i[i*Width+:Width], shift_i[i*ShiftWidth+:ShiftWidth], up, offset_i);
      end
    end
  end
endmodule
