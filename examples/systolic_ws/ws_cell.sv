// One cell of a weight-stationary array. Activations move east and partial sums move south.
// While load_i is high, weights move south too.
module ws_cell #(
  parameter int SumWidth = 20
) (
  input  logic                       clk_i,
  input  logic                       load_i,
  input  logic signed [7:0]          weight_i,
  output logic signed [7:0]          weight_o,
  input  logic        [7:0]          act_i,
  output logic        [7:0]          act_o,
  input  logic signed [SumWidth-1:0] sum_i,
  output logic signed [SumWidth-1:0] sum_o
);
  always_ff @(posedge clk_i) begin
    if (load_i) weight_o <= weight_i;
    act_o <= act_i;
    sum_o <= sum_i + $signed(SumWidth'(act_i)) * SumWidth'(weight_o);
  end
endmodule
