# The report for people.

load cli

setup_file() {
    save_template --tests stream,overlap
}

@test "the verdict comes first, with the coverage, and says that it is simulated" {
    sim --tests stream
    [[ ${lines[0]} == "PASS (simulated): 1 of 1 GPU tested on 1 node; 1 of 1 test ran" ]]
    [[ ! $stderr ]]
    expect_text "132 SMs, compute capability 9.0, 32 MiB at 3201 MHz x 6016 bits = 4814 GB/s peak, ECC on"
}

@test "a row gives the statistics, the share of peak, the sum and the slowest GPU" {
    report_clones 3 'if .test == "stream" then .metrics["stream.triad"].value = [4400, 4350, 4420][.rank] else . end'
    expect_text "stream.triad GB/s 4350.0 4400.0 4390.0 4420.0 1.6% 91.4% 13170.0 n1 0000:18:00.0" \
        "$(tr -s ' ' <<<"$output")"
}

@test "-v adds every metric, and each GPU's figures and placement" {
    report_clones 2 .
    [[ $output != *stream.dot* && $output != *Placement* ]]
    report -v clones.jsonl
    expect_text "Placement"
    [[ $(grep -cE '^ +stream.dot.block_256 +n[01] ' <<<"$output") -eq 2 ]]
}

@test "a thousand GPUs fit on a screen, and on a few if all of them fail" {
    report_clones 1000 .
    expect_clean
    ((${#lines[@]} < 10))
    report_clones 1000 'slow("stream.triad"; 0.5)'
    expect_text "FAIL (simulated): 1000 failures"
    expect_text "980 more findings"
    ((${#lines[@]} < 150))
}

@test "a failure names the GPU in full, and the next step" {
    report_clones 2 'if .rank == 1 then slow("stream"; 0.9) | gpu(.serial = "1650") else . end'
    expect_text "FAIL n1 0000:18:00.0: stream.triad is"
    expect_text "GPU: Simulated H200, GPU-1, serial 1650, rank 1"
    expect_text "next: check the GPU's memory clock"
}

@test "names cannot send codes to the terminal" {
    report_clones 1 'gpu(.model = "H\u001b[2J") | if .host then .host = "n\u009b\n" else . end' -v
    expect_text "H?[2J"
    [[ $output != *$'\e'* && $output != *$'\xc2\x9b'* ]]
}

@test "progress goes to standard error, as plain lines in a log" {
    run --separate-stderr "$SIM" --tests stream,matadd
    expect_text matadd "$stderr"
    [[ $stderr != *[$'\r\e']* && $output == PASS* ]]
}

@test "a report that several threads write is whole and in order" {
    clone 300 >good.jsonl
    clone 300 'slow("stream"; 0.5)' >bad.jsonl
    for format in text csv prometheus superbench; do
        local command=("$REPORT" -v --format "$format" --baseline good.jsonl bad.jsonl)
        OMP_THREAD_LIMIT=1 run -1 "${command[@]}"
        local alone=$output
        ((${#lines[@]} > 300))
        run -1 "${command[@]}"
        [[ $output == "$alone" ]]
    done
}
