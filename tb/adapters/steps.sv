// Runs the steps of a design file in order for each case, and asks a bus master for one transfer at a time.
// Each parameter and each port of the channels has one element for each step, the first step lowest.
module bitexact_steps #(
  parameter STEPS        = 1,
  parameter ADDRESS_BITS = 1,
  parameter WRITE_BITS   = 1,
  parameter READ_BITS    = 1,
  parameter [STEPS-1:0]              WRITES     = 0,
  parameter [STEPS-1:0]              POLLS      = 0,
  parameter [STEPS-1:0]              IS_CHANNEL = 0,
  parameter [STEPS*ADDRESS_BITS-1:0] ADDRESS    = 0,
  parameter [STEPS*ADDRESS_BITS-1:0] STRIDE     = 0,
  parameter [STEPS*WRITE_BITS-1:0]   VALUE      = 0,  // The bits of the data that no field binds.
  parameter [STEPS*READ_BITS-1:0]    MASK       = 0,
  parameter [STEPS*READ_BITS-1:0]    MATCH      = 0,
  parameter [STEPS*32-1:0]           BEATS      = 0   // Of a read with fields.
) (
  input  wire                        clock, reset, enable,
  input  wire                        start,  // A case is on offer.
  output wire                        idle,
  output wire                        done,   // The last step of a case is answered.
  input  wire [STEPS-1:0]            in_valid, in_last,
  input  wire [STEPS*WRITE_BITS-1:0] in_data,
  output wire [STEPS-1:0]            in_ready,
  output reg  [STEPS-1:0]            out_valid,
  input  wire [STEPS-1:0]            out_ready,
  output wire [STEPS*READ_BITS-1:0]  out_data,
  // A request stands until it is answered.
  output wire                        request, writes,
  output wire [7:0]                  step,
  output wire [ADDRESS_BITS-1:0]     address,
  output wire [WRITE_BITS-1:0]       write_data,
  input  wire                        answer,
  input  wire [READ_BITS-1:0]        read_data,
  input  wire [4:0]                  met,
  output wire [63:0]                 status  // As the harness's BusStatus.
);
  localparam [STEPS-1:0] FIRST = 1;

  reg                    running;
  reg [7:0]              index;
  reg [31:0]             beat;
  reg [ADDRESS_BITS-1:0] offset;
  reg [READ_BITS-1:0]    result;
  reg                    repeated;  // This step has had an answer, and goes on.
  reg [4:0]              ever_met;

  wire [STEPS-1:0] current = FIRST << index;
  wire sends    = |(current & IS_CHANNEL & WRITES);
  wire receives = |(current & IS_CHANNEL & ~WRITES);
  wire matched  = (read_data & MASK[index*READ_BITS +: READ_BITS]) == MATCH[index*READ_BITS +: READ_BITS];
  wire answered = request && answer;
  wire ends     = sends ? |(current & in_last) : receives ? beat + 1 == BEATS[index*32 +: 32]
                                                          : !(|(current & POLLS)) || matched;

  assign idle       = !running;
  assign done       = answered && ends && index == STEPS - 1;
  assign request    = !reset && (running || start) &&
                      (sends ? |(current & in_valid) : !receives || !(|(out_valid & ~out_ready)));
  assign writes     = |(current & WRITES);
  assign step       = index + 8'd1;
  assign address    = ADDRESS[index*ADDRESS_BITS +: ADDRESS_BITS] + offset;
  assign write_data = VALUE[index*WRITE_BITS +: WRITE_BITS] | in_data[index*WRITE_BITS +: WRITE_BITS];
  assign in_ready   = answered ? current : 0;
  assign out_data   = {STEPS{result}};
  assign status     = {beat, 7'd0, repeated, 7'd0, request, 3'd0, ever_met, index};

  initial ever_met = 0;

  always @(posedge clock)
    if (reset) begin
      {running, index, beat, offset, out_valid, repeated} <= 0;
    end else if (enable) begin
      running   <= (running || start) && !done;
      out_valid <= answered && receives ? current : out_valid & ~out_ready;
      ever_met  <= ever_met | met;
      if (answered) repeated <= !ends;
      if (answered && receives) result <= read_data;
      if (answered && ends) begin
        index <= done ? 8'd0 : index + 8'd1;
        {beat, offset} <= 0;
      end else if (answered && (sends || receives)) begin
        beat   <= beat + 1;
        offset <= offset + STRIDE[index*ADDRESS_BITS +: ADDRESS_BITS];
      end
    end
endmodule
