# Lists a program's benchmarks.
END { for (b = 1; b <= benchmarks[1]; b++) print benchmark[1, b] }
