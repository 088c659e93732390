// Takes any beats and multiplies them by 0, so that one design can show every order of lanes and beats.
module listener #(
  parameter int Lanes = 2
) (
  input  logic       clk,
  input  logic       valid,
  input  logic [7:0] act[Lanes],
  output logic [7:0] sum[2]
);
  wire unused = ^{clk, valid, act[0]};

  assign sum = '{default: '0};
endmodule
