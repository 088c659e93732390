// Divides signed values by 2**shift with one of nine roundings, in one register stage.
// Every shift is right, from 0 to far past Width. The result always fits: only a value that has
// been at least halved is rounded up. A rounding that is not built acts as Floor.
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
      input logic [Width-1:0] value, input logic [ShiftWidth-1:0] shift, input logic [15:0] up);
    logic [ShiftWidth-1:0] sticky_bits;
    logic [Width-1:0] halves;  // The floor, with the guard bit below it.
    logic sticky;
    sticky_bits = shift - 1'b1;
    halves = $signed(value) >>> sticky_bits;
    sticky = |(value & ~({Width{1'b1}} << sticky_bits));
    round_shift = shift == '0 ? value
        : {value[Width-1], halves[Width-1:1]} + Width'(up[{value[Width-1], halves[1:0], sticky}]);
  endfunction

  logic [15:0] up;
  assign up = truth_table(rounding_i);

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      for (int i = 0; i < Lanes; i++) begin
        rounded_o[i*Width+:Width] <=
            round_shift(value_i[i*Width+:Width], shift_i[i*ShiftWidth+:ShiftWidth], up);
      end
    end
  end
endmodule
