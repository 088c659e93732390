// Passes a byte through, and XORs it with a probe that a two-state simulator left to itself takes for 0.
// Under each fault the standard makes the probe an x for some input.
// verilator lint_off WIDTH
// verilator lint_off SELRANGE
// verilator lint_off UNUSED
// verilator lint_off UNDRIVEN
// verilator lint_off LITENDIAN
// verilator lint_off PINCONNECTEMPTY
// verilator lint_off DECLFILENAME
// verilator lint_off ASSIGNDLY
// verilator lint_off COMBDLY
// verilator timing_off

// The type, the write and the read start in the same column of what counts as one line.
`define SET_AND_GET(SET, GOT) \
  logic [3:0] unused; \
  SET[d[2:0]] = 1; GOT = \
  zero[d[3:0]];

module unknowns (
  input  logic [7:0] fault,
  input  logic [7:0] d,
  output logic [7:0] q
);
  typedef enum int {
    BitBelow = 1,
    BitAbove = 2,
    PartOverTheTop = 3,
    PartBelowTheBottom = 4,
    AscendingPart = 5,
    ArrayWord = 6,
    PackedWord = 7,
    PastTheMember = 8,
    LoopOneTooFar = 9,
    ConstantBit = 10,
    ConstantPart = 11,
    InFunction = 12,
    TableEntry = 13,
    IndexIsUnknown = 14,
    Quotient = 15,
    Remainder = 16,
    Default = 17,
    Floats = 18,
    Undriven = 19,
    OpenInput = 20,
    WriteDoesNotWrap = 21,
    ResultIsNotSet = 22,
    LocalIsNotSet = 23,
    DividingAssignment = 24,
    DelayedQuotient = 25,
    ArrayRow = 26,
    UnpackedStruct = 27,
    ReadInMacro = 28,
    ConcatenationDoesNotWrap = 29,
    SignedIndex = 30,
    InConcatenation = 31,
    WideIndex = 48,
    PowerOfZero = 49,
    // The rest are right.
    InsideOfPart = 32,
    InsideOfAscendingPart = 33,
    InsideOfPackedPart = 34,
    NarrowIndexWraps = 35,
    KeepsSign = 36,
    GuardedQuotient = 37,
    WriteIsDropped = 38,
    SetBitByBit = 39,
    ComparisonInBit31 = 40,
    PartOfConcatenationIsDropped = 41,
    UnpackedValues = 42,
    WritesInsideOfPart = 43,
    WritesInsideOfAscendingPart = 44,
    LawfulPower = 45
  } fault_e;

  typedef struct packed {
    logic [1:0] above;
    logic [5:0] member;
  } pair_t;
  typedef struct {logic [7:0] value;} boxed_t;
  localparam logic [7:0] Zeros[4] = '{default: 0};

  // Zeros that no optimiser sees through.
  logic [7:0] zero;
  assign zero = d & {8{fault == 255}};

  logic        [0:7]      rising_zero, rising_d, rising_marks;
  logic        [3:0][1:0] packed_zero, packed_d;
  logic        [7:0]      words[4];
  logic signed [3:0]      halves[2];
  logic        [3:0]      written, overwritten;
  logic        [7:0]      undriven, floating, from_open, probe;
  logic        [3:0]      part;
  pair_t                  pair;
  logic        [7:0]      delayed, rows[4][1], row[1];
  logic        [3:0]      marks;
  logic                   carry;
  boxed_t                 boxes[4], box;
  int                     low;  // -2 to 5

  assign rising_zero = zero;
  assign packed_zero = zero;
  assign pair = zero;
  assign rising_d = d;
  assign packed_d = d;
  assign words = '{default: zero};
  assign halves = '{d[3:0], d[7:4]};
  assign low = int'(d[2:0]) - 2;
  assign floating = d[0] ? zero : 'z;
  always @* delayed <= #1 zero / d;
  unknowns_copy u_copy (.a(), .y(from_open));

  function automatic logic bit_of(input logic [7:0] value, input int index);
    return value[index];
  endfunction

  function automatic mostly_zero;
    input [7:0] value;
    reg [7:0] value;
    if (value != 77) mostly_zero = 0;
  endfunction

  function automatic boxed_t boxed(input logic [7:0] value);
    boxed.value = value;
  endfunction

  function automatic logic [7:0] copied(input logic [7:0] value, input int bits);
    logic [7:0] copy;
    for (int i = 0; i < 8; i++) if (i < bits) copy[i] = value[i];
    return copy;
  endfunction

  always_comb begin
    written = 0;
    written[d[1:0]+1] = 1;  // 1 to 4.
    overwritten = 0;
    overwritten[d[2:0]] = 1;
    for (int i = 0; i < 4; i++) begin
      rows[i][0] = i;
      boxes[i]   = boxed(i);
    end
    row = rows[d[2:0]];
    box = boxes[d[2:0]];
    marks = 0;
    rising_marks = 0;
    carry = 0;
    part = 0;
    probe = 0;
    case (fault)
      BitBelow: probe = zero[d[2:0]-1];
      SignedIndex: probe = zero[$signed(d[2:0])];
      BitAbove: probe = zero[d[3:0]];
      PartOverTheTop: probe = zero[d[2:0]+:2];
      PartBelowTheBottom: probe = zero[d[2:0]-:2];
      AscendingPart: probe = rising_zero[d[2:0]+:2];
      ArrayWord: probe = words[d[2:0]];
      PackedWord: probe = packed_zero[d[2:0]][d[3]];
      PastTheMember: probe = pair.member[d[2:0]];
      LoopOneTooFar: for (int i = 0; i < 8; i++) probe[i] = zero[i+1];
      ConstantBit: probe = zero[8];
      ConstantPart: probe = zero[8:1];
      InFunction: probe = bit_of(zero, low);
      TableEntry: probe = Zeros[d[2:0]];
      IndexIsUnknown: probe = packed_d[zero[d[3:0]]] ^ packed_d[0];
      Quotient: probe = zero / d;
      Remainder: probe = -zero * 3 % (d - 8'd7) + zero;
      Default: probe = d == 8'h5a ? 8'b0000_x000 : zero;
      Floats: probe = floating;
      Undriven: probe = undriven;
      OpenInput: probe = from_open;
      WriteDoesNotWrap: probe = written != 4'b1 << 2'(d[1:0] + 1);
      ResultIsNotSet: probe = mostly_zero(d);
      LocalIsNotSet: probe = copied(zero, d == 77 ? 7 : 8);
      DividingAssignment: begin
        probe = zero;
        probe /= d;
      end
      DelayedQuotient: probe = delayed;
      ArrayRow: probe = row[0] != d[1:0];
      UnpackedStruct: probe = box.value != d[1:0];
      UnpackedValues: probe = !d[2] && (row[0] != d[1:0] || box.value != d[1:0] || boxes[d[2:0]].value != d[1:0]);
      ReadInMacro: begin : in_macro
        `SET_AND_GET(marks, probe)
      end
      ConcatenationDoesNotWrap: begin
        {carry, marks[d[2:0]]} = 2'b11;
        probe = marks != 4'b1 << d[1:0];
      end
      PartOfConcatenationIsDropped: begin
        {part[d[2:0]], carry, marks[d[5:3]]} = d[7] ? 3'b110 : 3'b011;
        probe = !carry || part != 4'(8'(d[7]) << d[2:0]) || marks != 4'(8'(!d[7]) << d[5:3]);
      end
      InConcatenation: probe = {zero[3:0], zero[7:4]}[d[3:0]];
      WideIndex: probe = zero[{d[7], 29'd0, d[2:0]}];
      PowerOfZero: probe = 8'sd3 * $signed(zero) ** $signed({d[7], 1'b1});
      LawfulPower: probe = 8'sd3 * $signed({7'd0, d[7]}) ** $signed({d[7], 1'b1}) != (d[7] ? 3 : 0);
      WritesInsideOfPart: begin
        marks[low+:3] = d[7:5];
        probe = marks != 4'(12'(d[7:5]) << d[2:0] >> 2);
      end
      WritesInsideOfAscendingPart: begin
        rising_marks[low+:4] = d[7:4];
        probe = rising_marks != 8'({d[7:4], 7'd0} >> d[2:0] >> 1);
      end
      SetBitByBit: probe = copied(d, 8) ^ d;
      ComparisonInBit31: probe = (32'(d < 9) << 31) >> d[1:0] >> 31 != (d < 9 && d[1:0] == 0);
      InsideOfPart: begin
        part = d[low+:4];
        for (int i = 0; i < 4; i++) probe[i] = low + i >= 0 && low + i < 8 && part[i] != 1'(d >> (low + i));
      end
      InsideOfAscendingPart: begin
        part = rising_d[low+:4];
        for (int i = 0; i < 4; i++) probe[i] = low + i >= 0 && low + i < 8 && part[3-i] != 1'(d >> (7 - low - i));
      end
      InsideOfPackedPart: begin
        part  = packed_d[d[1:0]+:2];
        probe = part[1:0] ^ 2'(d >> 2 * d[1:0]);
      end
      NarrowIndexWraps: probe = zero[d[2:0]+1'b1];
      KeepsSign: probe = (halves[d[0]+0] < 0) != (d[0] ? d[7] : d[3]);
      GuardedQuotient: probe = d == 0 ? 0 : -$signed({1'b0, d}) / $signed({1'b0, d}) != -1;
      WriteIsDropped: probe = overwritten != 4'(8'b1 << d[2:0]);
      default: ;
    endcase
  end
  assign q = d ^ probe;
endmodule

`begin_keywords "1364-2005"
module unknowns_copy (
  input  wire [7:0] a,
  output wire [7:0] y
);
  wire [15:0] bit = {a, a};
  assign y = bit[{a[0], 3'd0}+:8];
endmodule
`end_keywords
