// The source of machine.json and machine.blif. docs/circuits.md has the Yosys commands.
module step(input [3:0] x, input [3:0] by, output [3:0] y);
  assign y = x + by;
endmodule

module machine(input clk, input reset, input clear, input enable, input signed [3:0] by,
               output reg [3:0] count = 9, output reg [0:1] seen, output negative, output one);
  wire [3:0] next;
  step adder(count, by, next);
  always @(posedge clk) if (reset) count <= 5; else if (enable) count <= next;
  always @(posedge clk or posedge clear) if (clear) seen <= 2; else if (!enable) seen <= count[1:0];
  assign negative = by < 0;
  assign one = 1;
endmodule
