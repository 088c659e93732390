// A 2 x 4 by 4 x 3 product of unsigned bytes on plain vectors, scaled by 2^-10 with ties up, three cycles later.
// Nothing in its ports tells that `b` lies column by column, or that `y` has its first value in the highest bits.
module tile (
  input  logic        clk,
  input  logic [63:0] a,
  input  logic [95:0] b,
  output logic [47:0] y
);
  logic [47:0] y_d, first_q, second_q;

  for (genvar row = 0; row < 2; row++) begin : gen_row
    for (genvar col = 0; col < 3; col++) begin : gen_col
      logic [17:0] sum;
      always_comb begin
        sum = 18'd512;
        for (int k = 0; k < 4; k++) sum += 18'(a[(row*4+k)*8+:8]) * 18'(b[(col*4+k)*8+:8]);
      end
      assign y_d[(5-row*3-col)*8+:8] = 8'(sum >> 10);
    end
  end

  always_ff @(posedge clk) begin
    first_q  <= y_d;
    second_q <= first_q;
    y        <= second_q;
  end
endmodule
