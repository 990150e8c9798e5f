// A buyer and a seller each name a limit. If those overlap, the price is halfway between them.
module deal #(parameter WIDTH = 16) (
    input  [WIDTH-1:0] bid,
    input  [WIDTH-1:0] ask,
    output             agreed,
    output [WIDTH-1:0] price
);
    wire [WIDTH:0] total = bid + ask;
    assign agreed = bid >= ask;
    assign price = agreed ? total[WIDTH:1] : 0;
endmodule
