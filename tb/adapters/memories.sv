// A memory that the design reads. An input channel fills it from word BASE on, and all other words hold junk.
module bitexact_read_memory #(
  parameter        WIDTH        = 1,
  parameter        ADDRESS_BITS = 1,
  parameter [63:0] BASE         = 0,
  parameter        DEPTH        = 1,
  parameter        LATENCY      = 1,
  parameter        FREEZES      = 0,  // Without `reads` every stage holds, not only the first.
  parameter        SHARED       = 0   // Another part of the same memory gives the words that are not in this one.
) (
  input  wire                    clock, reset, enable, calm,
  input  wire                    valid, first,
  input  wire [WIDTH-1:0]        data,
  input  wire                    reads,
  input  wire [ADDRESS_BITS-1:0] address,
  input  wire [WIDTH-1:0]        elsewhere,
  output wire [WIDTH-1:0]        q
);
  reg  [WIDTH-1:0] word [0:DEPTH-1];
  reg  [31:0]      filled;
  reg  [WIDTH:0]   stage [0:LATENCY];  // A word, below a bit that says whether it is in this part.
  wire [WIDTH-1:0] junk;
  integer          i;

  bitexact_junk #(WIDTH, 64'h2545f4914f6cdd1d + BASE) u_junk (clock, reset, enable, junk);

  wire [63:0]    index  = address - BASE;
  wire [31:0]    target = first ? 0 : filled;
  wire [WIDTH:0] found  = index < filled ? {1'b1, word[index]} : {1'b0, calm ? data : junk};
  wire [WIDTH:0] shown  = LATENCY > 0 ? stage[LATENCY > 0 ? LATENCY - 1 : 0] : reads ? found : stage[0];

  assign q = SHARED && !shown[WIDTH] ? elsewhere : shown[WIDTH-1:0];

  always @(posedge clock) begin
    if (enable) begin
      if (reads) stage[0] <= found;
      for (i = 1; i < LATENCY; i = i + 1) if (reads || !FREEZES) stage[i] <= stage[i-1];
      if (valid) begin
        word[target] <= data;
        filled       <= target + 1;
      end
    end
    if (reset) filled <= 0;
  end
endmodule

// Says from the cycle after an output's last beat that it, and those before it in a chain, have finished a case.
module bitexact_case_end #(
  parameter BEATS = 1
) (
  input  wire clock, reset, enable,
  input  wire valid, ready,
  input  wire others_ended,
  input  wire clear,
  output wire ended
);
  reg [31:0] beats;

  assign ended = others_ended && beats >= BEATS;

  always @(posedge clock)
    if (reset || enable && clear) beats <= 0;
    else if (enable && valid && ready) beats <= beats + 1;
endmodule

// A port through which the design writes words BASE to BASE + DEPTH - 1 of a memory.
module bitexact_write_port #(
  parameter        NUMBER       = 1,
  parameter        WIDTH        = 1,
  parameter        ADDRESS_BITS = 1,
  parameter [63:0] BASE         = 0,
  parameter        DEPTH        = 1,
  parameter        IS_LAST      = 1   // Of the parts of one memory. It is the one to report a stray write.
) (
  input  wire                    clock, reset, enable,
  input  wire                    selected, strobe,
  input  wire [ADDRESS_BITS-1:0] address,
  input  wire [WIDTH-1:0]        d,
  input  wire                    elsewhere,  // The address is in an earlier part.
  output wire                    anywhere,
  output wire [WIDTH+32:0]       write       // Whether there is one in this part, the word's index, and its value.
);
  wire        writes = selected && strobe;
  wire [63:0] index  = address - BASE;

  assign anywhere = elsewhere || index < DEPTH;
  assign write    = {writes && index < DEPTH, index[31:0], d};

  always @(posedge clock)
    if (!reset && enable && IS_LAST && writes !== 1'b0 && anywhere !== 1'b1)
      `BITEXACT_FAULT(("The design wrote to address 0x%0h of memory %0d, which holds no result.", address, NUMBER))
endmodule

// The words that the design writes. Once the case has ended they go out on an output channel. A real reader may take
// until the next case begins, so no result may change before that, and no write before it counts for that case.
module bitexact_write_memory #(
  parameter        NUMBER = 1,
  parameter        WIDTH  = 1,
  parameter [63:0] BASE   = 0,
  parameter        DEPTH  = 1,
  parameter        PORTS  = 1,
  parameter        INPUTS = 1
) (
  input  wire                        clock, reset, enable,
  input  wire [PORTS*(WIDTH+33)-1:0] writes,
  input  wire [INPUTS-1:0]           valids,  // Of the inputs, each as the design has it,
  input  wire [INPUTS-1:0]           idle,    // and what each is when it is inactive.
  input  wire                        ended,
  output wire                        valid, emptied,
  output wire [WIDTH-1:0]            data
);
  reg [WIDTH-1:0] word [0:DEPTH-1];
  reg [DEPTH-1:0] written;
  reg [31:0]      next;
  reg             begun;
  integer         port, other;

  wire [PORTS-1:0] hit;
  wire [31:0]      index [0:PORTS-1];
  wire [WIDTH-1:0] d [0:PORTS-1];
  wire             begins = !begun && !ended && valids != idle;

  genvar i;
  generate
    for (i = 0; i < PORTS; i = i + 1) begin : g_port
      assign {hit[i], index[i], d[i]} = writes[i*(WIDTH+33) +: WIDTH+33];
    end
  endgenerate

  assign valid   = !reset && ended && written[next];
  assign emptied = valid && next == DEPTH - 1;
  assign data    = word[next];

  always @(posedge clock)
    if (reset) begin
      written <= 0;
      {next, begun} <= 0;
    end else if (enable) begin
      begun <= (begun || begins) && !ended;
      if (begins) written <= 0;
      if (ended) next <= emptied ? 0 : next + 1;
      if (ended && !written[next])
        `BITEXACT_FAULT(("The case ended, and address 0x%0h of memory %0d was not written.", BASE + next, NUMBER))
      for (port = 0; port < PORTS; port = port + 1) begin
        if (hit[port] && (begun || begins) && !ended) begin
          word[index[port]]    <= d[port];
          written[index[port]] <= 1'b1;
        end else if (hit[port] && written[index[port]] && word[index[port]] !== d[port]) begin
          `BITEXACT_FAULT(("The design changed address 0x%0h of memory %0d after the case had ended.",
                           BASE + index[port], NUMBER))
        end
        for (other = 0; other < PORTS; other = other + 1)
          if (other < port && hit[port] && hit[other] && index[port] == index[other] && d[port] !== d[other])
            `BITEXACT_FAULT(("Two ports wrote different words to address 0x%0h of memory %0d at once.",
                             BASE + index[port], NUMBER))
      end
    end
endmodule
