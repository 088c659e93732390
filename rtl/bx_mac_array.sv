// An output-stationary array of Rows x Cols multiply-accumulators:
//   raw[row][col] = bias[col] + sum over the beats of (x[row] - x_zero) * (w[col] - w_zero[col])
// A finished tile moves to a bank and leaves one row a beat while the next accumulates, so sums of
// at least Rows terms never wait. Latency 3 from a tile's last beat to its first row.
// Every output is a register, in_ready_o too. Reset is synchronous.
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

  // An operand less its zero point needs one more bit, signed or not. It is never the most negative
  // number of that width, so a product is one bit shorter than its two factors together.
  localparam int XCentred = XWidth + 1;
  localparam int WCentred = WWidth + 1;
  localparam int ProductWidth = XCentred + WCentred - 1;
  // A wrapping sum needs no bit above AccWidth. A saturating one must be exact until it is limited.
  localparam int ExactWidth = bx_pkg::max(bx_pkg::max(AccWidth, BiasWidth), ProductWidth) + 1;
  localparam int SumWidth = AccSaturate != 0 ? ExactWidth : AccWidth;
  localparam logic [SumWidth-1:0] Least = {SumWidth{1'b1}} << (AccWidth - 1);  // Of AccWidth bits.
  localparam int IndexWidth = bx_pkg::max($clog2(Rows), 1);

  // Control. The operand and product stages move or wait as one. They wait only while a tile's last
  // product finds the bank occupied, which is known a cycle ahead, so ready_q can be a register.
  logic ready_d, ready_q;
  logic starts_d, starts_q;  // The next beat taken is a tile's first.
  logic operand_valid_d, operand_valid_q;
  logic operand_first_d, operand_first_q;
  logic operand_last_d, operand_last_q;
  logic product_valid_d, product_valid_q;
  logic product_last_d, product_last_q;
  logic banked_d, banked_q;  // The bank has rows that are yet to reach the output register.
  logic [IndexWidth-1:0] row_d, row_q;  // The next of them.
  logic out_valid_d, out_valid_q;
  logic take, multiply, preload, accumulate, finish, stalled, emit, last_row;

  assign take       = ready_q && in_valid_i;
  assign multiply   = ready_q && operand_valid_q;
  assign preload    = ready_q && operand_first_q;
  assign accumulate = ready_q && product_valid_q;
  assign finish     = ready_q && product_last_q;
  assign stalled    = out_valid_q && !out_ready_i;
  assign emit       = !stalled && (banked_q || finish);
  assign last_row   = row_q == IndexWidth'(Rows - 1);

  assign starts_d        = take ? in_last_i : starts_q;
  assign operand_valid_d = ready_q ? in_valid_i : operand_valid_q;
  assign operand_first_d = ready_q ? in_valid_i && starts_q : operand_first_q;
  assign operand_last_d  = ready_q ? in_valid_i && in_last_i : operand_last_q;
  assign product_valid_d = ready_q ? operand_valid_q : product_valid_q;
  assign product_last_d  = ready_q ? operand_last_q : product_last_q;
  assign banked_d        = (banked_q || finish) && !(emit && last_row);
  assign row_d           = !emit ? row_q : last_row ? '0 : row_q + 1'b1;
  assign out_valid_d     = stalled || emit;
  assign ready_d         = !(product_last_d && banked_d);

  // Only these are reset. They guard all other registers.
  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      ready_q         <= 1'b1;
      starts_q        <= 1'b1;
      operand_valid_q <= 1'b0;
      operand_first_q <= 1'b0;
      operand_last_q  <= 1'b0;
      product_valid_q <= 1'b0;
      product_last_q  <= 1'b0;
      banked_q        <= 1'b0;
      row_q           <= '0;
      out_valid_q     <= 1'b0;
    end else begin
      ready_q         <= ready_d;
      starts_q        <= starts_d;
      operand_valid_q <= operand_valid_d;
      operand_first_q <= operand_first_d;
      operand_last_q  <= operand_last_d;
      product_valid_q <= product_valid_d;
      product_last_q  <= product_last_d;
      banked_q        <= banked_d;
      row_q           <= row_d;
      out_valid_q     <= out_valid_d;
    end
  end

  // The operand stage.
  logic [Rows*XWidth-1:0] x_q;
  logic [XWidth-1:0] x_zero_q;
  logic [Cols*WWidth-1:0] w_q, w_zero_q;
  logic [Cols*BiasWidth-1:0] bias_q;

  always_ff @(posedge clk_i) begin
    if (take) begin
      x_q      <= x_i;
      x_zero_q <= x_zero_i;
      w_q      <= w_i;
      w_zero_q <= w_zero_i;
    end
    if (take && starts_q) bias_q <= bias_i;
  end

  logic [Cols*SumWidth-1:0] bias;

  for (genvar c = 0; c < Cols; c++) begin : gen_bias
    assign bias[c*SumWidth+:SumWidth] = SumWidth'($signed(bias_q[c*BiasWidth+:BiasWidth]));
  end

  // The two halves of a cell. A product is held as the adder takes it; synthesis merges the copies
  // of its sign, and shares each subtraction along its row or column.
  function automatic logic [SumWidth-1:0] product(
      input logic [XWidth-1:0] x, input logic [XWidth-1:0] x_zero,
      input logic [WWidth-1:0] w, input logic [WWidth-1:0] w_zero);
    logic signed [XCentred-1:0] x_centred;
    logic signed [WCentred-1:0] w_centred;
    x_centred = XSigned != 0 ? XCentred'($signed(x)) - XCentred'($signed(x_zero))
                             : XCentred'(x) - XCentred'(x_zero);
    w_centred = WSigned != 0 ? WCentred'($signed(w)) - WCentred'($signed(w_zero))
                             : WCentred'(w) - WCentred'(w_zero);
    product = SumWidth'(x_centred) * SumWidth'(w_centred);
  endfunction

  function automatic logic [SumWidth-1:0] add(input logic [SumWidth-1:0] acc,
                                              input logic [SumWidth-1:0] term);
    logic signed [SumWidth-1:0] sum;
    sum = acc + term;
    if (AccSaturate != 0 && SumWidth'(AccWidth'(sum)) != sum) sum = sum < 0 ? Least : ~Least;
    add = sum;
  endfunction

  (* mem2reg *) logic [Cols*AccWidth-1:0] bank_q[Rows];

  // A tile's last sums go to the bank and not back to the accumulators. Those are then free to load
  // the next tile's bias in the same cycle, while its first products are formed.
  for (genvar r = 0; r < Rows; r++) begin : gen_row
    logic [Cols*SumWidth-1:0] product_q, acc_d, acc_q;
    logic [Cols*AccWidth-1:0] sums;

    always_ff @(posedge clk_i) begin
      if (multiply) begin
        for (int c = 0; c < Cols; c++) begin
          product_q[c*SumWidth+:SumWidth] <= product(
              x_q[r*XWidth+:XWidth], x_zero_q, w_q[c*WWidth+:WWidth], w_zero_q[c*WWidth+:WWidth]);
        end
      end
    end

    always_comb begin
      for (int c = 0; c < Cols; c++) begin
        acc_d[c*SumWidth+:SumWidth] =
            add(acc_q[c*SumWidth+:SumWidth], product_q[c*SumWidth+:SumWidth]);
      end
    end

    for (genvar c = 0; c < Cols; c++) begin : gen_sum
      assign sums[c*AccWidth+:AccWidth] = acc_d[c*SumWidth+:AccWidth];
    end

    always_ff @(posedge clk_i) begin
      if (preload) acc_q <= bias;
      else if (accumulate) acc_q <= acc_d;
      if (finish) bank_q[r] <= sums;
    end
  end

  logic [UserWidth-1:0] operand_user_q, product_user_q, bank_user_q;

  always_ff @(posedge clk_i) begin
    if (take && in_last_i) operand_user_q <= user_i;
    if (multiply && operand_last_q) product_user_q <= operand_user_q;
    if (finish) bank_user_q <= product_user_q;
  end

  // Row 0 goes straight to the output register if that is free. The bank is then empty a cycle
  // before a tile of Rows terms needs it, in time for ready_q to stay high.
  localparam int OutWidth = 1 + UserWidth + Cols * AccWidth;

  logic [OutWidth-1:0] out_d, out_q;

  assign out_d = banked_q ? {last_row, bank_user_q, bank_q[row_q]}
                          : {last_row, product_user_q, gen_row[0].sums};

  always_ff @(posedge clk_i) begin
    if (emit) out_q <= out_d;
  end

  assign in_ready_o = ready_q;
  assign out_valid_o = out_valid_q;
  assign {out_last_o, user_o, raw_o} = out_q;

`ifndef SYNTHESIS
  bx_stream_rules #(.Width(1 + Cols * WWidth + Rows * XWidth)) u_in_rules (
    .clk_i, .rst_ni, .valid_i(in_valid_i), .ready_i(in_ready_o), .data_i({in_last_i, w_i, x_i}));

  bx_stream_rules #(.Width(OutWidth)) u_out_rules (
    .clk_i, .rst_ni, .valid_i(out_valid_o), .ready_i(out_ready_i), .data_i(out_q));
`endif
endmodule
