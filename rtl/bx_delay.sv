// Carries a value beside the stages of a pipeline. Stage s loads when step_i[s] is high.
module bx_delay #(
  parameter int Width  = 1,
  parameter int Stages = 1
) (
  input  logic              clk_i,
  input  logic [Stages-1:0] step_i,
  input  logic [ Width-1:0] data_i,
  output logic [ Width-1:0] data_o
);
  for (genvar s = 0; s < Stages; s++) begin : gen_stage
    logic [Width-1:0] data_q;
    if (s == 0) begin : gen_first
      always_ff @(posedge clk_i) if (step_i[s]) data_q <= data_i;
    end else begin : gen_next
      always_ff @(posedge clk_i) if (step_i[s]) data_q <= gen_stage[s-1].data_q;
    end
  end

  assign data_o = gen_stage[Stages-1].data_q;
endmodule
