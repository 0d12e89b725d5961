#include <tests/support/point_files.hpp>

#include <cstdint>

TEST_CASE("a CSV gives the same result however it was saved") {
    for (const std::string text : {"0,0\n3,4\n3,6\n", "x,y\n0,0\n3,4\n3,6", "\uFEFF0,0\r\n3,4\r\n3,6\r\n",
                                   "x,y\r0,0\r3,4\r3,6\r", "x\ty\n0\t0\n3\t4\n3\t6\n", "x (m, east);y\n0;0\n3;4\n3;6\n",
                                   "# x y\n0  0\n 3 4 \n3.0e0 +6\n", "\n,\nx,y\n\n0,0\n,\n3,4\n  \n3,6\n\n",
                                   "\"x\",\"y;\nz\"\n\"0\",0\n3, 4\n3 ,\"6\"\n", "x,y,\n0,0,\n3,4,\n3,6,\n"}) {
        CAPTURE(text);
        CHECK(search_in("p.csv", text).out == clean_result);
    }
    CHECK(search_in("p.csv", "400,410\n0,0\n3,4\n3,6\n", "--header").out == clean_result);
    CHECK(search_in("p.csv", ",X,name,y\n0,0,a,0\n1,3,b,4\n2,3,c,6\n", "--columns x,3").out == clean_result);
}

TEST_CASE("a CSV that could be misread is refused with the cause") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"x;y\n0;0\n3,5;4\n", "row 1 (line 3), column 'x': '3,5' is not a number; write numbers as 1234.5"},
        {"0,5;1,5\n3;4\n3;6\n", "decimal point"},
        {"x\n19,47\n18,6\n", "decimal comma"},
        {"Survey\nx,y\n0,0\n3,4\n", "if that is a title"},
        {"Survey,\nx,y\n0,0\n3,4\n", "title"},
        {"x,y\nm,m\n0,0\n3,4\n", "units below it"},
        {",x\n0,0\n1,4\n", "column 0 has no name"},
        {"x,name\n0,a\n1,b\n", "--columns"},
        {"id,400\n0,0\n3,4\n", "--header"},
        {"x,y\n0,0\n3,4\n\n3,4,5\n", "line 5 has 3 fields, but line 1 has 2"},
        {"x,y\n0,0\n3,\n", "row 1 (line 3), column 'y' is empty"},
        {"x,y\n0,0\n3,NaN\n", "row 1 (line 3), column 'y' is NaN"},
        {"x,y\n0,0\n\"3,4\n5,6\n", "line 3 has a stray or unclosed quote"},
        {std::string("\xFF\xFEx\0,\0", 6), "UTF-8"},
        {"x,y\n", "no points"},
        {"", "empty"}};
    for (const auto& [text, message] : cases) CHECK(search_in("p.csv", text).refused(1, message));
    CHECK(search_in("p.csv", "x,y\n0,0\n", "--columns z").refused(2, "no column 'z'; use 'x', 'y', or a number"));
}

TEST_CASE("a guess about a CSV is noted") {
    for (const std::string text :
         {"400,450,class\n1,2,0\n3,4,1\n", "400,450,kind\n1,2,a\n3,4,b\n", "4,3,kind\n1,9,0\n"})
        CHECK(has(search_in("p.csv", text, "--classify 2").err, "if it holds names, pass --header"));
    CHECK(has(search_in("p.csv", "1,2,3,4,5,6,7,8\n9,8,7,9,9,9,9,9\n").err, "pass --header"));
    CHECK(has(search_in("p.csv", "0,0\n,\n3,4\n3,6\n").err, "line 2 has only empty cells"));
    CHECK(search_in("p.csv", ",\n1,2\n\n3,4\n3,6\n,\n").err.empty());
    const support::files unlike{{"p.csv", "x,y\n1,2\n"}, {"q.csv", "b,a\n1,2\n"}};
    CHECK(has(support::shell("starling knn p.csv --queries q.csv -k 1", unlike).err, "taken in their order"));
}

TEST_CASE("a label that was written to stay text is read back as it was") {
    const support::files given{{"p.csv", "x,c\n1,=a\n9,'b\n"}, {"q.csv", "x,c\n1,'=a\n9,b\n"}};
    CHECK(support::shell("starling knn p.csv --queries q.csv -k 1 --classify c --out o.csv", given).out ==
          "accuracy 0.5000 (1 of 2)\n");
}

TEST_CASE("classes that look alike are named") {
    const auto notes = [](const std::string& known, const std::string& asked) {
        return support::shell("starling knn p.csv --queries q.csv -k 1 --classify c --out o.csv",
                              {{"p.csv", "x,c\n1,sand\n2," + known}, {"q.csv", "x,c\n1," + asked}})
            .err;
    };
    CHECK(has(notes("Sand", "sand"), "'Sand' and 'sand' count as two classes"));
    CHECK(has(notes("clay", "clay."), "'clay' and 'clay.' count as two classes"));
    CHECK(notes("clay", "sand").empty());
}

TEST_CASE("a .npy file may have any plain type and either order") {
    using support::npy;
    const std::string halves = support::bytes_of<std::uint16_t>({0, 0, 0x4200, 0x4400, 0x4200, 0x4600});
    for (const std::string& bytes :
         {npy("<f4", "3, 2", points_as<float>()), npy(">f8", "3L, 2L", points_as<double>(true)),
          npy("<f2", "3, 2", halves), npy("|u1", "3, 2", points_as<std::uint8_t>()),
          npy(">i2", "3,2,", points_as<std::int16_t>(true)),
          npy("<i8", "3, 2", support::bytes_of<std::int64_t>({0, 3, 3, 0, 4, 6}), true)}) {
        CHECK(search_in("p.npy", bytes).out == clean_result);
    }
}

TEST_CASE("a .npy file that is not a whole table of numbers is refused") {
    using support::npy;
    const std::string whole = npy("<f4", "3, 2", points_as<float>());
    for (const std::size_t size : {3U, 9U, 50U, 140U})
        CHECK(search_in("p.npy", whole.substr(0, size)).refused(1, "truncated"));
    CHECK(search_in("p.npy", npy("<f4", "4611686018427387904, 4", "")).refused(1, "truncated"));
    CHECK(search_in("p.npy", whole + whole).refused(1, "goes on after its array"));
    CHECK(search_in("p.npy", npy("<f4", "-3, 2", "")).refused(1, "'-3'"));
    CHECK(search_in("p.npy", npy("<f4", "1, 3, 2", points_as<float>())).refused(1, "3 axes"));
    CHECK(search_in("p.npy", npy("<c8", "3,", points_as<float>())).refused(1, "dtype is '<c8'"));
    CHECK(search_in("p.npy", npy("|O", "3,", "")).refused(1, "dtype is '|O'"));
    CHECK(search_in("p.npy", npy("<i8", "2,", support::bytes_of<std::int64_t>({0, 1LL << 60U}))).refused(1, "2^53"));
    CHECK(search_in("p.npy", "0,0\n3,4\n").refused(1, "not a .npy file"));
}
