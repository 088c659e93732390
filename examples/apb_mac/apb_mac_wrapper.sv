// Lets a design file reach apb_mac: each input beat becomes a bus write, and a case's last beat is
// followed by a bus read. The wrapper does no arithmetic, so it cannot hide a fault.
module apb_mac_wrapper (
  input  logic        clk,
  input  logic        rst_n,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic        in_last,
  input  logic [15:0] in_x,
  input  logic [15:0] in_w,
  output logic        out_valid,
  output logic [31:0] out_sum
);
  logic reading_q, psel, penable_q;

  assign psel      = reading_q || in_valid;
  assign in_ready  = penable_q && !reading_q;
  assign out_valid = penable_q && reading_q;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      {reading_q, penable_q} <= '0;
    end else begin
      penable_q <= psel && !penable_q;  // A transfer is a setup cycle and an access cycle.
      if (penable_q) reading_q <= !reading_q && in_last;
    end
  end

  apb_mac u_mac (
    .pclk   (clk),
    .presetn(rst_n),
    .psel,
    .penable(penable_q),
    .pwrite (!reading_q),
    .paddr  (reading_q ? 4'h4 : 4'h0),
    .pwdata ({in_x, in_w}),
    .prdata (out_sum)
  );
endmodule
