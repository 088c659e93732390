// An output-stationary array of Rows x Cols multiply-accumulators:
//   raw[row][col] = bias[col] + sum over the beats of (x[row] - x_zero) * (w[col] - w_zero[col])
// A finished tile moves to a second bank and leaves one row a beat while the next accumulates, so
// sums of at least Rows terms never wait. Latency 3 from a tile's last beat to its first row;
// out_ready_i to in_ready_o is combinational. Reset is synchronous.
module bx_mac_array #(
  parameter int Rows        = 16,
  parameter int Cols        = 16,
  parameter int XWidth      = 8,
  parameter int XSigned     = 1,
  parameter int WWidth      = 8,
  parameter int WSigned     = 1,
  parameter int BiasWidth   = 32,
  parameter int AccWidth    = 32,
  parameter int AccSaturate = 0,  // 0 wraps; 1 limits the sum after each beat.
  parameter int UserWidth   = 1
) (
  input logic clk_i,
  input logic rst_ni,

  input  logic                      in_valid_i,
  output logic                      in_ready_o,
  input  logic                      in_last_i,  // The tile's last term.
  input  logic [   Rows*XWidth-1:0] x_i,
  input  logic [   Cols*WWidth-1:0] w_i,
  input  logic [        XWidth-1:0] x_zero_i,
  input  logic [   Cols*WWidth-1:0] w_zero_i,
  input  logic [Cols*BiasWidth-1:0] bias_i,     // Read on the tile's first beat.
  input  logic [     UserWidth-1:0] user_i,     // Read on its last beat.

  output logic                     out_valid_o,
  input  logic                     out_ready_i,
  output logic                     out_last_o,  // The tile's last row.
  output logic [Cols*AccWidth-1:0] raw_o,
  output logic [    UserWidth-1:0] user_o       // The tile's user_i, with each of its rows.
);
  if (Rows < 1 || Cols < 1 || XWidth < 1 || WWidth < 1 || BiasWidth < 1 || AccWidth < 2)
  begin : gen_bad_size
    Sizes_must_be_at_least_1_and_AccWidth_at_least_2 u_error ();
  end

  // A wrapping sum needs no bit above AccWidth. A saturating one must be exact until it is limited.
  localparam int ProductWidth = XWidth + WWidth + 1;
  localparam int ExactWidth = bx_pkg::max(bx_pkg::max(AccWidth, BiasWidth), ProductWidth) + 1;
  localparam int SumWidth = AccSaturate != 0 ? ExactWidth : AccWidth;
  // Centring needs one more bit, whatever the operand's sign.
  localparam int XCentred = bx_pkg::operand_width(XWidth + 1, SumWidth);
  localparam int WCentred = bx_pkg::operand_width(WWidth + 1, SumWidth);
  localparam int RowWidth = bx_pkg::max($clog2(Rows), 1);

  // Stages: 0 centred operands, 1 accumulators, 2 the bank that drains.
  logic take, accumulate, unload, drain;
  logic starts_q;  // The next beat taken is a tile's first.
  logic beat_q, first_q, last_q;  // Stage 0 holds a beat, and its place in the tile.
  logic done_q;  // The accumulators hold a whole tile.
  logic [RowWidth-1:0] row_q;

  assign drain = out_valid_o && out_ready_i;
  assign unload = done_q && (!out_valid_o || (out_ready_i && out_last_o));
  assign accumulate = beat_q && (!done_q || unload);
  assign in_ready_o = !beat_q || accumulate;
  assign take = in_valid_i && in_ready_o;
  assign out_last_o = row_q == RowWidth'(Rows - 1);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      starts_q    <= 1'b1;
      beat_q      <= 1'b0;
      done_q      <= 1'b0;
      out_valid_o <= 1'b0;
      row_q       <= '0;
    end else begin
      if (take) starts_q <= in_last_i;
      if (in_ready_o) beat_q <= in_valid_i;
      if (drain) row_q <= out_last_o ? '0 : row_q + 1'b1;
      done_q      <= accumulate ? last_q : done_q && !unload;
      out_valid_o <= unload || (out_valid_o && !(out_ready_i && out_last_o));
    end
    if (take) {first_q, last_q} <= {starts_q, in_last_i};
  end

  logic [Cols*BiasWidth-1:0] bias_q;
  logic [UserWidth-1:0] beat_user_q, done_user_q;

  always_ff @(posedge clk_i) begin
    if (take && starts_q) bias_q <= bias_i;
    if (take && in_last_i) beat_user_q <= user_i;
    if (accumulate && last_q) done_user_q <= beat_user_q;
    if (unload) user_o <= done_user_q;
  end

  function automatic logic [XCentred-1:0] extend_x(input logic [XWidth-1:0] x);
    extend_x = XSigned != 0 ? XCentred'($signed(x)) : XCentred'(x);
  endfunction

  function automatic logic [WCentred-1:0] extend_w(input logic [WWidth-1:0] w);
    extend_w = WSigned != 0 ? WCentred'($signed(w)) : WCentred'(w);
  endfunction

  function automatic logic [SumWidth-1:0] limit(input logic [SumWidth-1:0] sum);
    logic [AccWidth-1:0] kept;
    kept = sum[AccWidth-1:0];
    if (SumWidth'($signed(kept)) != sum) begin
      kept = {sum[SumWidth-1], {AccWidth - 1{!sum[SumWidth-1]}}};
    end
    limit = SumWidth'($signed(kept));
  endfunction

  // These registers belong to the process below, and nothing else reads them. It assigns them with
  // `=`, the last stage first, so that each stage sees last cycle's values and there is no race.
  // With `<=`, a simulator would copy both banks in every cycle.
  (* mem2reg *) logic signed [XCentred-1:0] x_q[Rows];
  (* mem2reg *) logic signed [WCentred-1:0] w_q[Cols];
  (* mem2reg *) logic signed [SumWidth-1:0] acc_q[Rows][Cols];
  (* mem2reg *) logic [AccWidth-1:0] bank_q[Rows][Cols];  // The row that follows each.

  /* verilator lint_off BLKSEQ */
  always_ff @(posedge clk_i) begin
    if (unload) begin
      for (int c = 0; c < Cols; c++) raw_o[c*AccWidth+:AccWidth] <= acc_q[0][c][AccWidth-1:0];
      for (int r = 1; r < Rows; r++) begin
        for (int c = 0; c < Cols; c++) bank_q[r-1][c] = acc_q[r][c][AccWidth-1:0];
      end
      for (int c = 0; c < Cols; c++) bank_q[Rows-1][c] = '0;
    end else if (drain) begin
      for (int c = 0; c < Cols; c++) raw_o[c*AccWidth+:AccWidth] <= bank_q[row_q][c];
    end

    // Choosing the bias row by row lets a C++ compiler keep each row in vector registers.
    if (accumulate) begin
      for (int r = 0; r < Rows; r++) begin
        if (first_q) begin
          for (int c = 0; c < Cols; c++) begin
            acc_q[r][c] = SumWidth'($signed(bias_q[c*BiasWidth+:BiasWidth]));
          end
        end
        for (int c = 0; c < Cols; c++) begin
          acc_q[r][c] = acc_q[r][c] + SumWidth'(x_q[r]) * SumWidth'(w_q[c]);
        end
        if (AccSaturate != 0) for (int c = 0; c < Cols; c++) acc_q[r][c] = limit(acc_q[r][c]);
      end
    end

    if (take) begin
      for (int r = 0; r < Rows; r++) x_q[r] = extend_x(x_i[r*XWidth+:XWidth]) - extend_x(x_zero_i);
      for (int c = 0; c < Cols; c++) begin
        w_q[c] = extend_w(w_i[c*WWidth+:WWidth]) - extend_w(w_zero_i[c*WWidth+:WWidth]);
      end
    end
  end
  /* verilator lint_on BLKSEQ */

`ifndef SYNTHESIS
  bx_stream_rules #(.Width(Rows * XWidth + Cols * WWidth + 1)) u_rules (
    .clk_i, .rst_ni, .valid_i(in_valid_i), .ready_i(in_ready_o), .data_i({in_last_i, w_i, x_i}));
`endif
endmodule
