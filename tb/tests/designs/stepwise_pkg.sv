// The types and the saturation of stepwise.sv.
package stepwise_pkg;
  typedef logic signed [39:0] sum_t;
  typedef enum logic [2:0] {Idle, Load, Work, First, Second} state_e;

  function automatic logic [7:0] saturate(sum_t value);
    for (int i = 7; i < 39; i++) begin
      if (value[i] != value[39]) return value < 0 ? 8'h80 : 8'h7f;
    end
    return value[7:0];
  endfunction
endpackage
