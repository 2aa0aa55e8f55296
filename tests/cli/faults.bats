# Each simulated fault gives one finding, on the right GPU and with the right cause.

load cli

# The fault strikes rank 1 of 3.
one_of_three() {
    ranks "" "FAULT=$1" "" -- "${@:2}"
}

expect_part() {
    expect_json out.json ".findings[0].part == \"$1\""
}

@test "slow memory is one finding that names the rule, the figures, the GPU and a next step" {
    one_of_three slow-memory=0.95
    expect_only fail 1 "confirmed by a retest"
    expect_json out.json '.findings[0] | .rule == "peers" and .part == "memory"
        and .metric == "stream.triad" and (.value / .reference | . > 0.94 and . < 0.96)
        and .pci == "0000:28:00.0" and (.uuid | startswith("GPU-")) and (.serial | startswith("SIM"))
        and .host != "" and .next_step != "" and (.symptoms | length) >= 6'
}

@test "a narrow or old link is named as the cause of every slow copy" {
    one_of_three narrow-link
    expect_only fail 1 "x8 of x16 under load"
    expect_text "next: reseat the card"
    one_of_three old-link
    expect_only fail 1 "generation 3 of 5"
}

@test "a link that is slow for no known reason fails, even alone" {
    one_of_three slow-link=0.5
    expect_only fail 1 "hostlink.upload"
    expect_part "host link"
    sim GPUPERF_SIM_FAULT=slow-link=0.5 --tests hostlink
    expect_only fail 0 "below the rated peak"
}

@test "compute warns at 8% under the median, and fails at 15%" {
    one_of_three slow-compute=0.75
    expect_only fail 1 "gemm."
    expect_part compute
    save_template --tests gemm
    report_clones 3 'if .rank == 1 then slow("gemm"; 0.93) else . end'
    expect_clean
    report_clones 3 'if .rank == 1 then slow("gemm"; 0.86) else . end'
    expect_only warn 1 "14.0% below"
    report_clones 3 'if .rank == 1 then slow("gemm"; 0.84) else . end'
    expect_only fail 1 "16.0% below"
}

@test "one wrong product fails" {
    one_of_three wrong-product --tests gemm
    expect_only fail 1 "gemm gave wrong data"
}

@test "a GPU that is always wrong is outvoted, and one against one is undecided" {
    one_of_three wrong-always --tests gemm
    expect_only fail 1 "2 of 3 like GPUs"
    ranks "" FAULT=wrong-always -- --tests gemm
    expect_status 3
    expect_text "none has a majority"
}

@test "a bad cell is found by memtest, with its address and bit" {
    one_of_three bad-cell --tests stream,memtest
    expect_only fail 1 "memtest gave wrong data"
    expect_json out.jsonl 'any(.rank == 1 and (.wrong.first[0] | .offset > 0 and .bits != null))'
}

@test "memtest with under 90% of the memory is incomplete" {
    sim GPUPERF_SIM_FAULT=low-memory=0.5 --tests memtest
    expect_only incomplete 0 "memtest"
}

@test "wrong data in every test is one finding" {
    one_of_three corrupt
    expect_only fail 1 "wrong data"
}

@test "a GPU that fades with heat fails the soak" {
    one_of_three fade=0.7 --profile soak --duration 4s
    expect_only fail 1 "soak.fade"
    expect_part cooling
}

@test "slow host memory is blamed on its node" {
    ranks "GPUS=1 HOST="{a,"b FAULT=slow-host-memory=0.6",c} -- --tests stream,hostmem
    expect_only fail 1 "hostmem.triad"
    expect_text "DIMMs"
}

@test "a stuck memory clock cannot lower the GPU's own target" {
    sim GPUPERF_SIM_FAULT=stuck-memory-clock=0.5 --tests stream
    expect_only fail 0 "rated peak (4814.3"
    expect_text "memory clock is 160"
}

@test "a figure above the physical limit is a measuring error, and fails no peer" {
    ranks "" FAULT=slow-memory=1.5 -- --tests stream
    expect_only incomplete 1 "measuring error"
}

@test "a suspect that recovers under load gets a warning" {
    one_of_three slow-once=0.9 --tests stream
    expect_only warn 1 "recovered when retested under load"
    expect_json out.jsonl 'map(select(.type == "retest") | [.how, .rank]) | sort
        == [["alone", 1], ["loaded", 0], ["loaded", 1], ["loaded", 2]]'
}

@test "a suspect that is slow only beside its neighbours points to cooling or power" {
    one_of_three slow-beside-others=0.9 --tests stream
    expect_only fail 1 "cooling or power"
}

@test "saved results give the same report, and without its retest a suspect fails" {
    one_of_three slow-once=0.9 --tests stream
    local live=$output
    report out.jsonl
    [[ $output == "$live" ]]
    grep -v '"retest"' out.jsonl >bare.jsonl
    report bare.jsonl
    expect_only fail 1 "not retested"
}

@test "bad health fails or warns at full speed" {
    local grade fault words
    while read -r grade fault words; do
        sim "GPUPERF_SIM_FAULT=$fault" --tests stream,gemm
        expect_only "$grade" 0 "$words"
        expect_json out.json '.findings[0].rule == "health"'
    done <<'END'
fail thermal thermal slowdown
fail power-brake power brake
fail hardware-slowdown hardware slowdown
fail ecc-errors new uncorrectable ECC errors
fail remap-failed remapping has failed
fail dead-nvlink 17 of 18 links
fail nvlinks=36,dead-nvlink 35 of 36 links
fail xid=79 Xid 79
fail xid=109 Xid 109
warn xid=13 Xid 13
warn xid=121 Xid 121
warn remap-pending remapping is pending
warn replays PCIe replays
END
}

@test "bad health counts in a test of links, at whichever end" {
    local test
    for test in peer nccl; do
        ranks "GPUS=2" "GPUS=2 FAULT=xid=74" -- --tests $test
        expect_only fail 1 "Xid 74"
        ranks "GPUS=2 FAULT=power-brake" "GPUS=2" -- --tests $test
        expect_only fail 0 "power brake"
    done
}

@test "bad health and a changed checksum count in a retest" {
    local edit words
    one_of_three slow-once=0.9 --tests stream,gemm
    jq -c '., (select(.type == "result" and .test == "gemm" and .rank == 1)
        | .type = "retest" | .how = "loaded")' out.jsonl >retested.jsonl
    report retested.jsonl
    expect_only warn 1 "recovered"
    while IFS=: read -r edit words; do
        jq -c "if .type == \"retest\" and .test == \"gemm\" then $edit else . end" retested.jsonl >bad.jsonl
        report bad.jsonl
        expect_failed 1
        expect_text "$words"
    done <<'END'
.xids = [79]:Xid 79
.load.reasons = ["thermal-slowdown"]:thermal slowdown
.checksums.bf16 = "0123456789abcdef":not the usual checksum
END
}

@test "a thermal slowdown explains the slow products" {
    one_of_three thermal
    expect_only fail 1 "thermal slowdown"
    expect_json out.json '.findings[0].symptoms | any(.metric == "gemm.bf16")'
}

@test "drift among like GPUs warns" {
    one_of_three power-limit=500 --tests stream
    expect_only warn 1 "power limit in watts is 500, and 2 of 3 like GPUs have 700"
    one_of_three vbios=96.00.00.00.02 --tests stream
    expect_only warn 1 "VBIOS is 96.00.00.00.02"
    one_of_three ecc-off --tests stream
    expect_only warn 1 "ECC mode is off"
}

@test "without NVML the report says that health was not checked" {
    sim GPUPERF_SIM_FAULT=no-nvml --tests stream,hostlink
    expect_clean
    expect_text "Health was not checked"
}
