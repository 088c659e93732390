// Multiplies two signed values, in a pipeline whose stages each have their own enable.
// With Stages = 1 it is a plain `*`, and its structure is left to synthesis. With Stages = 3 it is
// four half-width multipliers with a register behind each, and no adder longer than an operand.
module bx_multiply #(
  parameter int AWidth = 32,
  parameter int BWidth = 32,
  parameter int Width  = 64,  // Of the product, which is extended or cut to it.
  parameter int Stages = 1
) (
  input  logic                     clk_i,
  input  logic        [Stages-1:0] en_i,  // Bit 0 takes a_i and b_i.
  input  logic signed [AWidth-1:0] a_i,
  input  logic signed [BWidth-1:0] b_i,
  output logic signed [ Width-1:0] product_o
);
  logic signed [Width-1:0] product_d, product_q;

  if (Stages == 1) begin : gen_whole
    assign product_d = Width'(a_i) * Width'(b_i);
  end else if (Stages == 3) begin : gen_split
    // Both operands are extended to two digits of Half bits and multiplied as unsigned numbers, as
    // every FPGA's multipliers can. Read so, a negative operand is 2**Full too large, which adds
    // the other operand to the product's upper half. That excess is taken off again.
    localparam int Half = (bx_pkg::max(AWidth, BWidth) + 1) / 2;
    localparam int Full = 2 * Half;

    // Stage 1: the products of the digits.
    logic [Full-1:0] a, b;
    logic [Full-1:0] low_low_d, low_low_q, low_high_d, low_high_q;
    logic [Full-1:0] high_low_d, high_low_q, high_high_d, high_high_q;
    logic [Full-1:0] excess_d, excess_q;

    assign a           = Full'(a_i);
    assign b           = Full'(b_i);
    assign low_low_d   = a[Half-1:0] * b[Half-1:0];
    assign low_high_d  = a[Half-1:0] * b[Full-1:Half];
    assign high_low_d  = a[Full-1:Half] * b[Half-1:0];
    assign high_high_d = a[Full-1:Half] * b[Full-1:Half];
    assign excess_d    = (a[Full-1] ? b : '0) + (b[Full-1] ? a : '0);

    // Stage 2: their sums, at weights 1, 2**Half and 2**Full.
    logic [Half-1:0] low_d, low_q;
    logic [Full:0] middle_d, middle_q;  // Two products of digits and a digit: under 2**(Full+1).
    logic [Full-1:0] high_d, high_q;

    assign low_d    = low_low_q[Half-1:0];
    assign middle_d = {1'b0, low_high_q} + {1'b0, high_low_q} + {1'b0, low_low_q >> Half};
    assign high_d   = high_high_q - excess_q;

    // Stage 3: what the middle carries into the upper half.
    logic [Full-1:0] upper;

    assign upper     = high_q + Full'(middle_q[Full:Half]);
    assign product_d = Width'($signed({upper, middle_q[Half-1:0], low_q}));

    always_ff @(posedge clk_i) begin
      if (en_i[0]) begin
        low_low_q   <= low_low_d;
        low_high_q  <= low_high_d;
        high_low_q  <= high_low_d;
        high_high_q <= high_high_d;
        excess_q    <= excess_d;
      end
      if (en_i[1]) begin
        low_q    <= low_d;
        middle_q <= middle_d;
        high_q   <= high_d;
      end
    end
  end else begin : gen_bad_stages
    ProductStages_must_be_1_or_3 u_error ();
  end

  always_ff @(posedge clk_i) begin
    if (en_i[Stages-1]) product_q <= product_d;
  end

  assign product_o = product_q;
endmodule
