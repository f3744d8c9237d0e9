typedef long real;
