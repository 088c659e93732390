// The sigmoid of a Q4.8 value as Q0.8, from 17 entries half a unit apart with straight lines between them.
// Only the upper half is stored: sigmoid(-v) is 1 - sigmoid(v).
module sigmoid_table (
  input  logic signed [11:0] value,
  output logic        [7:0]  result
);
  logic [7:0] curve [17];
  initial $readmemh("sigmoid.hex", curve);

  logic [10:0] size;
  logic [4:0]  index;
  logic [7:0]  low, rise, upper;
  logic [14:0] step;

  assign size   = value == 12'h800 ? 11'h7ff : 11'(value < 0 ? -value : value);
  assign index  = {1'b0, size[10:7]};
  assign low    = curve[index];
  assign rise   = curve[index+5'd1] - low;
  assign step   = 15'(rise) * 15'(size[6:0]);
  assign upper  = low + 8'(step >> 7);
  assign result = value < 0 ? -upper : upper;
endmodule
