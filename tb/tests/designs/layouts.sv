// A combinational 2 x 3 tile of two terms that shows the same sums on ports of every shape.
// The tie `source` picks the port that x is read from.
module layouts #(
  parameter  int Rows     = 2,
  parameter  int Width    = 5,
  localparam int Cols     = Rows + 1,
  localparam int SumWidth = 2 * Width + 1,
  localparam int Lanes    = Rows * Cols
) (
  input  int                                      fault,
  input  int                                      source,
  input  logic [2*Rows*Width-1:0]                 x_flat,
  input  logic [Width-1:0]                        x_unpacked[2][Rows],  // [k][row]
  input  logic [2*Rows-1:0][69:0]                 x_wide,
  input  logic [Width-1:0]                        x00, x01, x10, x11,
  input  logic [2*Cols*Width+2:3]                 w_offset,
  output logic [Lanes*SumWidth-1:0]               flat,
  output logic [Rows-1:0][Cols-1:0][SumWidth-1:0] packed_2d,
  output logic [SumWidth-1:0]                     unpacked_2d[Rows][Cols],
  output logic [SumWidth-1:0]                     descending[Lanes-1:0],
  output logic [SumWidth-1:0]                     from_one[1:Lanes],
  output logic [Lanes*SumWidth-1:0]               transposed,
  output logic [Lanes*SumWidth-1:0]               mirrored,
  output logic [Lanes*SumWidth+6:0]               padded,
  output logic [Lanes*SumWidth-1:0]               negated,
  output logic [Lanes-1:0][69:0]                  wide,
  /* verilator lint_off SYMRSVDWORD */  // Any name must do, even one that C++ compilers reserve.
  output logic [199:0]                            huge[Lanes]
);
  typedef enum int {
    LastLaneOffByOne = 1,
    TopBitLow = 2,
    Transposed = 3
  } fault_e;

  logic signed [69:0] x[Rows][2];

  always_comb begin
    foreach (x[r, k]) begin
      case (source)
        0:       x[r][k] = 70'($signed(x_flat[(2*r+k)*Width+:Width]));
        1:       x[r][k] = 70'($signed(x_unpacked[k][r]));
        2:       x[r][k] = x_wide[2*r+k];
        default: x[r][k] = 70'($signed(r == 0 ? (k == 0 ? x00 : x01) : (k == 0 ? x10 : x11)));
      endcase
    end
  end

  assign {padded[Lanes*SumWidth+3+:4], padded[2:0]} = 7'h55;

  for (genvar r = 0; r < Rows; r++) begin : g_row
    for (genvar c = 0; c < Cols; c++) begin : g_col
      localparam int Lane = r * Cols + c;
      logic signed [69:0]  full;
      logic [SumWidth-1:0] sum;
      assign full = x[r][0] * 70'($signed(w_offset[3+c*Width+:Width])) +
                    x[r][1] * 70'($signed(w_offset[3+(Cols+c)*Width+:Width])) +
                    (fault == LastLaneOffByOne && Lane == Lanes - 1 ? 1 : 0);
      assign sum = full[SumWidth-1:0];

      assign packed_2d[r][c] = sum;
      assign unpacked_2d[r][c] = sum;
      assign descending[Lane] = sum;
      assign from_one[Lane+1] = sum;
      assign transposed[(c*Rows+r)*SumWidth+:SumWidth] = sum;
      assign mirrored[(r*Cols+Cols-1-c)*SumWidth+:SumWidth] = sum;
      assign padded[3+Lane*SumWidth+:SumWidth] = sum;
      assign negated[Lane*SumWidth+:SumWidth] = -1 - sum;
      assign wide[Lane] = {full[69] && fault != TopBitLow, full[68:0]};
      assign huge[Lane] = {full[69] && fault != TopBitLow, 199'(full)};
    end
  end

  assign flat = fault == Transposed ? transposed : packed_2d;
endmodule
