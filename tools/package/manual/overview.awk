# Writes kernlap(7), which lists the programs.
END {
    start_page("kernlap", 7, "run GPU-kernel benchmarks as a nightly job that loses nothing")
    print ".SH DESCRIPTION"
    print "A suite says how to call your benchmarks. kernlap cuts it into shards, runs them, names every row that is"
    print "missing, keeps the runs in a git repository, and judges each against the earlier ones."
    list_programs("TOOLS", 0)
    list_programs("BENCHMARKS", 1)
    print ".SH EXAMPLES\nRun a shipped suite on this machine's processors:\n.PP\n.EX"
    print roff("compute-matrix \"$(find-suite linattn)\" --platform cpu --out plan.json")
    print roff("run-shard --plan plan.json --shard all --out results")
    print roff("expand-expected --plan plan.json --results results")
    print ".EE\n.SH FILES\nThese are beside the programs' \\fIbin\\fR folder."
    print ".TP\n.I share/kernlap/matrix\nThe shipped suites, and the platforms that they name."
    print ".TP\n.I share/doc/kernlap\nThe whole manual. Start with \\fIREADME.md\\fR."
}

function list_programs(heading, are_benchmarks,    c) {
    print ".SH " heading
    for (c = 1; c <= commands; c++)
        if ((name[c] ~ /^kernlap-/) == are_benchmarks) print ".TP\n.BR " roff(name[c]) " (1)\n" roff(summary[c]) "."
}
