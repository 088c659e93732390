// Combinational round and clip: attenuates a 24-bit sample in steps of 6 dB and narrows it to 16 bits.
// Clipping is symmetric, so that a later stage can negate the sample safely.
module audio_gain (
  input  logic signed [23:0] sample_i,
  input  logic        [2:0]  steps_i,    // The sample is divided by 2**(4 + steps_i).
  input  logic               nearest_i,  // 1: nearest, ties away from zero. 0: toward zero.
  output logic signed [15:0] sample_o,
  output logic               clipped_o
);
  logic [23:0] magnitude, halves, rounded;  // Unsigned, so 24 bits hold the magnitude of -2**23.
  logic [15:0] limited;

  assign magnitude = sample_i[23] ? -sample_i : sample_i;
  assign halves    = magnitude >> 3 >> steps_i;
  assign rounded   = (halves + 24'(nearest_i)) >> 1;
  assign clipped_o = rounded > 24'd32767;
  assign limited   = clipped_o ? 16'd32767 : rounded[15:0];
  assign sample_o  = sample_i[23] ? -limited : limited;
endmodule
