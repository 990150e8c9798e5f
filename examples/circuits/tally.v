// A running balance, to which each cycle adds an amount that may be negative.
module tally (
    input                    clock,
    input  signed [15:0]     amount,
    input  signed [15:0]     floor,
    output reg signed [15:0] balance = 0,
    output                   overdrawn
);
    always @(posedge clock) balance <= balance + amount;
    assign overdrawn = balance < floor;
endmodule
