// Weight-stationary systolic array: uint8 activations times a Depth x Cols matrix of int8 weights.
// The weights shift in from the top, last row first. Vectors then stream through, element k
// being k cycles behind act_valid_i. Column c of a result is c cycles behind sum_valid_o.
// New weights are refused until the vector marked act_last_i has left the array.
module systolic_ws #(
  parameter  int Depth    = 4,
  parameter  int Cols     = 3,
  localparam int SumWidth = 16 + $clog2(Depth)
) (
  input  logic                          clk_i,
  input  logic                          rst_ni,
  input  logic                          weight_valid_i,
  output logic                          weight_ready_o,
  input  logic                          weight_last_i,
  input  logic [Cols-1:0][7:0]          weight_i,
  input  logic                          act_valid_i,
  input  logic                          act_last_i,
  input  logic [Depth-1:0][7:0]         act_i,
  output logic                          sum_valid_o,
  output logic [Cols-1:0][SumWidth-1:0] sum_o
);
  logic [7:0]            weight[Depth+1][Cols];
  logic [7:0]            act[Depth][Cols+1];
  logic [SumWidth-1:0]   sum[Depth+1][Cols];
  logic [Depth-1:0]      valid_q;
  logic [Depth+Cols-1:0] last_q;
  logic                  load;

  assign load        = weight_valid_i && weight_ready_o;
  assign sum_valid_o = valid_q[Depth-1];

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      valid_q        <= '0;
      last_q         <= '0;
      weight_ready_o <= 1'b1;
    end else begin
      valid_q <= Depth'({valid_q, act_valid_i});
      last_q  <= {last_q[Depth+Cols-2:0], act_valid_i && act_last_i};
      if (load && weight_last_i) weight_ready_o <= 1'b0;
      if (last_q[Depth+Cols-1]) weight_ready_o <= 1'b1;
    end
  end

  for (genvar c = 0; c < Cols; c++) begin : gen_edge
    assign weight[0][c] = weight_i[c];
    assign sum[0][c]    = '0;
    assign sum_o[c]     = sum[Depth][c];
  end

  for (genvar k = 0; k < Depth; k++) begin : gen_row
    assign act[k][0] = act_i[k];
    for (genvar c = 0; c < Cols; c++) begin : gen_col
      ws_cell #(.SumWidth(SumWidth)) u_cell (
        .clk_i,
        .load_i  (load),
        .weight_i(weight[k][c]),
        .weight_o(weight[k+1][c]),
        .act_i   (act[k][c]),
        .act_o   (act[k][c+1]),
        .sum_i   (sum[k][c]),
        .sum_o   (sum[k+1][c])
      );
    end
  end
endmodule
