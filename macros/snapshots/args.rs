args!(builder, shaped(&dim, quads), from = "../tests/fixtures/launches/launches.cu")
