// Two columns that add two terms a beat, with lanes wide enough for operands of any type.
// The ties acc_bits, acc_signed and acc_saturates describe the accumulator. Latency 2.
module mac
  import arith_pkg::*;
#(
  parameter int RawWidth = 64
) (
  input  logic                clk,
  input  logic                rst,
  input  int                  fault,
  input  int                  acc_bits,
  input  logic                acc_signed,
  input  logic                acc_saturates,
  input  logic                in_valid,
  input  logic                in_last,
  input  logic [15:0]         terms,
  input  longint              x[2],
  input  longint              w[4],  // Term k of column c is w[2 * k + c].
  input  longint              x_zero,
  input  longint              w_zero,
  input  longint              bias[2],
  input  byte                 shift,
  output logic                out_valid,
  output logic [RawWidth-1:0] raw[2],
  output byte                 out[2]
);
  typedef enum int {
    NarrowPartialSum = 1,
    UnsignedX = 2,
    ThreeBitsPadded = 3,
    EighteenBitPort = 4,
    PairSaturates = 5,
    BoothCorner = 6,
    PackedBorrow = 7,
    ProductNotExtended = 8,
    PaddedWithZero = 9,
    NeverCleared = 10,
    SignFromPort = 11,
    NarrowProducts = 12,
    XZeroIgnored = 13,
    WZeroAdded = 14,
    BiasIgnored = 15,
    BiasEveryBeat = 16,
    RoundedTerms = 17,
    DropsShortBeat = 18,
    DropsFirstTerm = 19,
    SwappedColumns = 20,
    SaturatesEachTerm = 21,
    SaturatesAtEnd = 22,
    NarrowCentring = 23,
    TiesUp = 24
  } fault_e;

  longint x_q[2], w_q[4], x_zero_q, w_zero_q, bias_q[2];
  wide_t  sum_q[2];
  byte    shift_q;
  logic   valid_q, last_q, short_q, first_q;

  function automatic wide_t centred_x(logic k);
    wide_t value = wide_t'(x_q[k]);
    case (fault)
      UnsignedX:       value = wrap(value, 8, 0);
      ThreeBitsPadded: value = wrap(value, 3, 0);
      EighteenBitPort: value = wrap(value, 18);
      PaddedWithZero:  if (x_q[k] == x_zero_q) value = 0;
      default:         ;
    endcase
    if (fault != XZeroIgnored) value -= wide_t'(x_zero_q);
    return fault == NarrowCentring ? wrap(value, 8) : value;
  endfunction

  function automatic wide_t term(logic k, logic c);
    wide_t weight = wide_t'(w_q[{k, c}]) + (fault == WZeroAdded ? 1 : -1) * wide_t'(w_zero_q);
    wide_t product = centred_x(k) * weight;
    case (fault)
      NarrowPartialSum:   return k ? product : wrap(product, 8);
      BoothCorner:        return x_q[k] == -128 && weight == -128 ? 0 : product;
      PackedBorrow:       return c && x_q[k] * w_q[{k, 1'b0}] < 0 ? product - 1 : product;
      ProductNotExtended: return wrap(product, 16, 0);
      SignFromPort:       return in_valid && w[{k, c}] < 0 != weight < 0 ? -product : product;
      NarrowProducts:     return wrap(product, 14);
      RoundedTerms:       return round(HalfUp, product, 4) <<< 4;
      DropsShortBeat:     return short_q ? 0 : product;
      DropsFirstTerm:     return first_q && !k ? 0 : product;
      default:            return product;
    endcase
  endfunction

  function automatic wide_t next_sum(logic c);
    wide_t start = fault == BiasIgnored ? 0 : wide_t'(bias_q[c]);
    wide_t sum = first_q ? start : sum_q[c], even = term(0, c), odd = term(1, c);
    if (fault == NeverCleared && first_q) sum += sum_q[c];
    if (fault == BiasEveryBeat && !first_q) sum += start;
    if (fault == SaturatesEachTerm) sum = saturate(sum + even, acc_bits, acc_signed) + odd;
    else sum += fault == PairSaturates ? saturate(even + odd, 16) : even + odd;
    if (fault == SaturatesAtEnd && !last_q) return sum;
    return acc_saturates ? saturate(sum, acc_bits, acc_signed) : wrap(sum, acc_bits, acc_signed);
  endfunction

  always_ff @(posedge clk) begin
    x_q <= x;
    w_q <= w;
    bias_q <= bias;
    {x_zero_q, w_zero_q, shift_q} <= {x_zero, w_zero, shift};
    {valid_q, last_q, short_q} <= {in_valid, in_last, in_last && terms[0]};
    out_valid <= valid_q && last_q;
    if (valid_q) begin
      first_q <= last_q;
      for (int c = 0; c < 2; c++) begin
        automatic wide_t sum = next_sum(c[0]);
        automatic logic  lane = c[0] ^ (fault == SwappedColumns);
        automatic int    mode = fault == TiesUp ? HalfUp : HalfEven;
        sum_q[c]  <= sum;
        raw[lane] <= RawWidth'(sum);
        out[lane] <= byte'(saturate(round(mode, sum, int'(shift_q)), 8));
      end
    end
    if (rst) begin
      {valid_q, out_valid, first_q} <= 3'b001;
      sum_q <= '{0, 0};
    end else if (in_valid && in_last && terms % 2 == 1) begin
      assert (x[1] == x_zero && w[2] == w_zero && w[3] == w_zero)
      else $error("promise: a short last beat is padded with the zero points");
    end
  end
endmodule
