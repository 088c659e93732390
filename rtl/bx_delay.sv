// Carries data beside a pipeline: a chain of registers, each with the enable of its own stage.
module bx_delay #(
  parameter int Width  = 1,
  parameter int Stages = 1
) (
  input  logic              clk_i,
  input  logic [Stages-1:0] en_i,  // Bit 0 loads data_i.
  input  logic [ Width-1:0] data_i,
  output logic [ Width-1:0] data_o
);
  for (genvar s = 0; s < Stages; s++) begin : gen_stage
    logic [Width-1:0] data_d, data_q;

    if (s == 0) begin : gen_first
      assign data_d = data_i;
    end else begin : gen_later
      assign data_d = gen_stage[s-1].data_q;
    end

    always_ff @(posedge clk_i) begin
      if (en_i[s]) data_q <= data_d;
    end
  end

  assign data_o = gen_stage[Stages-1].data_q;
endmodule
