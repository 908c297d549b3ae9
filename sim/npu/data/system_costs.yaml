"3720": {host: {round_trip_ms: 0.25, firmware_ms: 0.15}, compiler: {startup_s: 0.4, layer_s: 0.01, task_s: 0.0005, weight_s_per_gb: 20}}
"4000": {host: {round_trip_ms: 0.1, firmware_ms: 0.1}, compiler: {startup_s: 0.4, layer_s: 0.01, task_s: 0.0005, weight_s_per_gb: 20}}
"5010": {host: {round_trip_ms: 0.1, firmware_ms: 0.1}, compiler: {startup_s: 0.4, layer_s: 0.01, task_s: 0.0005, weight_s_per_gb: 20}}
