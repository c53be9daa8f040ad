args!(stream.launch_builder(&f), wipe(y, &(n as i32)), from = "../tests/fixtures/launches/launches.cu")
