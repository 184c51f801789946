' The private procedures that the generated functions call. A module gets those that it needs.

' Null stands for an error cell. It spreads through arithmetic, comparisons and the functions
' below, but not from the branch that Pick does not take.
Private Sub StartCase()
    caseRefusal = ""
    caseCautions = ""
    caseNotes = ""
    caseUsable = True
    caseResult = Null
    caseOthers = Empty
End Sub

' The first refusal is the one that is reported.
Private Sub Refuse(ByVal reason As String)
    If caseRefusal = "" Then caseRefusal = "Refused: " & reason
End Sub

Private Sub Caution(ByVal reason As String)
    caseCautions = caseCautions & " " & reason
End Sub

Private Sub Note(ByVal words As String)
    caseNotes = caseNotes & " " & words
End Sub

Private Function Fires(ByVal condition As Variant) As Boolean
    If IsNull(condition) Then Fires = True Else Fires = (condition <> 0)
End Function

Private Function CaseStatus() As String
    CaseStatus = "OK"
    If caseNotes <> "" Then CaseStatus = "OK:" & caseNotes
    If caseCautions <> "" Then CaseStatus = "Caution:" & caseCautions & caseNotes
    If caseRefusal <> "" Then CaseStatus = caseRefusal
End Function

Private Function CaseRaw() As Variant
    If caseUsable And Not IsNull(caseResult) Then CaseRaw = caseResult Else CaseRaw = CVErr(2042)
End Function

Private Function CaseValue() As Variant
    If caseRefusal = "" Then CaseValue = CaseRaw() Else CaseValue = CVErr(2042)
End Function

Private Function CaseOther(ByVal position As Long, ByVal despiteRefusal As Boolean) As Variant
    CaseOther = CVErr(2042)
    If caseRefusal <> "" And Not despiteRefusal Then Exit Function
    If IsEmpty(caseOthers) Or Not caseUsable Then Exit Function
    If Not IsNull(caseOthers(position)) Then CaseOther = caseOthers(position)
End Function

' Value rounds a cell that is formatted as currency, and LibreOffice has no Value2.
Private Function RangeContent(ByVal area As Object) As Variant
    Dim content As Variant, member As Variant, isRounded As Boolean
    content = area.Value
    isRounded = (VarType(content) = vbCurrency)
    If IsArray(content) Then
        For Each member In content
            If VarType(member) = vbCurrency Then isRounded = True
        Next member
    End If
    If isRounded Then content = area.Value2
    RangeContent = content
End Function

Private Function HasTwoAxes(ByVal content As Variant) As Boolean
    On Error Resume Next
    HasTwoAxes = UBound(content, 2) >= LBound(content, 2)
End Function

' A value, a range or an array, by row and column from 0. An array with one axis is a row.
Private Function GridOf(ByVal argument As Variant) As Variant
    Dim content As Variant, grid() As Variant, down As Long, across As Long
    If TypeName(argument) = "Range" Then content = RangeContent(argument) Else content = argument
    If Not IsArray(content) Then
        ReDim grid(0 To 0, 0 To 0)
        grid(0, 0) = content
    ElseIf HasTwoAxes(content) Then
        ReDim grid(0 To UBound(content, 1) - LBound(content, 1), 0 To UBound(content, 2) - LBound(content, 2))
        For down = 0 To UBound(grid, 1)
            For across = 0 To UBound(grid, 2)
                grid(down, across) = content(LBound(content, 1) + down, LBound(content, 2) + across)
            Next across
        Next down
    Else
        ReDim grid(0 To 0, 0 To UBound(content) - LBound(content))
        For across = 0 To UBound(grid, 2)
            grid(0, across) = content(LBound(content) + across)
        Next across
    End If
    GridOf = grid
End Function

' There is a case for each cell of the ranges, and none if their shapes differ.
Private Sub StartCases(ByVal supplied As Variant)
    Dim grids() As Variant, answers() As Variant, position As Long, down As Long, across As Long
    ReDim grids(0 To UBound(supplied))
    caseRows = 1
    caseColumns = 1
    caseNumber = 0
    For position = 0 To UBound(supplied)
        grids(position) = GridOf(supplied(position))
        down = UBound(grids(position), 1) + 1
        across = UBound(grids(position), 2) + 1
        If caseRows * caseColumns = 1 Then
            caseRows = down
            caseColumns = across
        ElseIf down * across > 1 And (down <> caseRows Or across <> caseColumns) Then
            caseRows = 0
            Exit Sub
        End If
    Next position
    ReDim answers(0 To caseRows - 1, 0 To caseColumns - 1)
    caseGrids = grids
    caseAnswers = answers
End Sub

' A single value stands in every case.
Private Function CaseArguments() As Variant
    Dim members() As Variant, position As Long
    ReDim members(0 To UBound(caseGrids))
    For position = 0 To UBound(caseGrids)
        If UBound(caseGrids(position), 1) + UBound(caseGrids(position), 2) = 0 Then
            members(position) = caseGrids(position)(0, 0)
        Else
            members(position) = caseGrids(position)(caseNumber \ caseColumns, caseNumber Mod caseColumns)
        End If
    Next position
    CaseArguments = members
End Function

Private Sub KeepAnswer(ByVal answer As Variant)
    caseAnswers(caseNumber \ caseColumns, caseNumber Mod caseColumns) = answer
    caseNumber = caseNumber + 1
End Sub

Private Function EveryAnswer(ByVal ifUnlike As Variant) As Variant
    If caseNumber = 0 Then
        EveryAnswer = ifUnlike
    ElseIf caseNumber = 1 Then
        EveryAnswer = caseAnswers(0, 0)
    Else
        EveryAnswer = caseAnswers
    End If
    caseGrids = Empty
    caseAnswers = Empty
End Function

Private Function NumberFrom(ByVal content As Variant, ByVal mayBeBlank As Boolean, ByVal reason As String) As Variant
    NumberFrom = Null
    Select Case VarType(content)
        Case vbInteger, vbLong, vbSingle, vbDouble, vbCurrency, vbDate
            NumberFrom = CDbl(content)
            Exit Function
        Case vbEmpty, vbString
            If mayBeBlank And Len(content) = 0 Then Exit Function
    End Select
    caseUsable = False
    Refuse reason
End Function

' A category's position, from 0, in a list of lower-case lines.
Private Function CategoryFrom(ByVal content As Variant, ByVal choices As String, ByVal reason As String) As Variant
    Dim typed As String, known As Variant, position As Long
    Select Case VarType(content)
        Case vbInteger, vbLong, vbSingle, vbDouble, vbCurrency
            typed = NumberText(content)
        Case vbBoolean
            If content Then typed = "true" Else typed = "false"
        Case vbString
            typed = Replace(Replace(LCase(content), vbCr, " "), vbLf, " ")
            typed = Trim(Replace(Replace(typed, vbTab, " "), ChrW(160), " "))
    End Select
    Do While InStr(typed, "  ") > 0
        typed = Replace(typed, "  ", " ")
    Loop
    known = Split(choices, vbLf)
    For position = 0 To UBound(known)
        If known(position) = typed Then
            CategoryFrom = CDbl(position)
            Exit Function
        End If
    Next position
    CategoryFrom = Null
    caseUsable = False
    Refuse reason
End Function

' Str and Val use a decimal point in every language; CStr and CDbl do not.
Private Function NumberText(ByVal x As Double) As String
    Dim digits As String
    digits = LCase(Trim(Str(Abs(x))))
    If Left(digits, 1) = "." Then digits = "0" & digits
    If x < 0 Then digits = "-" & digits
    If x = 0 Then digits = "0"
    NumberText = digits
End Function

' Halves round away from zero, as in a cell. VBA's Round takes them to the even digit.
Private Function Shown(ByVal x As Variant, ByVal decimals As Long) As String
    If IsNull(x) Then
        Shown = "?"
    ElseIf Abs(x) >= 1E+15 Then
        Shown = NumberText(x)
    Else
        Shown = NumberText(Sgn(x) * Int(Val(Str(Abs(x) * (10# ^ decimals))) + 0.5) / (10# ^ decimals))
    End If
End Function

Private Function TableFrom(ByVal numbers As String, ByVal across As Long) As Variant
    Dim items As Variant, grid() As Double, position As Long
    items = Split(Trim(numbers), " ")
    ReDim grid(0 To UBound(items) \ across, 0 To across - 1)
    For position = 0 To UBound(items)
        grid(position \ across, position Mod across) = Val(items(position))
    Next position
    TableFrom = grid
End Function

Private Sub Describe(ByVal functionName As String, ByVal purpose As String, ByVal argumentHelp As Variant)
    ' Bound late, so that an Excel without ArgumentDescriptions loses only the help.
    Dim host As Object
    On Error Resume Next
    Set host = Application
    host.MacroOptions Macro:="'" & Replace(ThisWorkbook.Name, "'", "''") & "'!" & functionName, _
        Description:=purpose, Category:="plainfit", ArgumentDescriptions:=argumentHelp
End Sub

Private Function Pick(ByVal condition As Variant, ByVal ifTrue As Variant, ByVal ifFalse As Variant) As Variant
    If IsNull(condition) Then
        Pick = Null
    ElseIf condition <> 0 Then
        Pick = ifTrue
    Else
        Pick = ifFalse
    End If
End Function

' 1 or 0, where VBA's True is -1.
Private Function Truth(ByVal condition As Variant) As Variant
    If IsNull(condition) Then
        Truth = Null
    ElseIf condition <> 0 Then
        Truth = 1#
    Else
        Truth = 0#
    End If
End Function

Private Function Untrue(ByVal condition As Variant) As Variant
    Untrue = Pick(condition, 0#, 1#)
End Function

Private Function Both(ByVal x As Variant, ByVal y As Variant) As Variant
    Both = Truth(x) * Truth(y)
End Function

Private Function Either(ByVal x As Variant, ByVal y As Variant) As Variant
    Either = Truth(Truth(x) + Truth(y))
End Function

Private Function Given(ByVal x As Variant) As Variant
    If IsNull(x) Then Given = 0# Else Given = 1#
End Function

Private Function Max(ByVal x As Variant, ByVal y As Variant) As Variant
    Max = Pick(x > y, x, y)
End Function

Private Function Min(ByVal x As Variant, ByVal y As Variant) As Variant
    Min = Pick(x < y, x, y)
End Function

Private Function Divide(ByVal x As Variant, ByVal y As Variant) As Variant
    If Fires(y = 0) Then Divide = Null Else Divide = x / y
End Function

Private Function Power(ByVal x As Variant, ByVal y As Variant) As Variant
    Power = Null
    If IsNull(x) Or IsNull(y) Then Exit Function
    If x = 0 Then
        If y > 0 Then Power = 0#
    ElseIf x > 0 Or y = Int(y) Then
        If y * Log(Abs(x)) <= 709.78 Then Power = (x ^ y)
    End If
End Function

Private Function Exponential(ByVal x As Variant) As Variant
    If Fires(x > 709.78) Then Exponential = Null Else Exponential = Exp(x)
End Function

Private Function Ln(ByVal x As Variant) As Variant
    If Fires(x <= 0) Then Ln = Null Else Ln = Log(x)
End Function

Private Function Log10(ByVal x As Variant) As Variant
    Dim estimate As Double
    Log10 = Null
    If Fires(x <= 0) Then Exit Function
    estimate = Log(x) / Log(10#)
    ' The quotient gives 2.9999999999999996 for 1000, which would fall on the wrong side of a limit.
    If Abs(estimate) < 308 Then
        If (10# ^ Int(estimate + 0.5)) = x Then estimate = Int(estimate + 0.5)
    End If
    Log10 = estimate
End Function

Private Function Sqrt(ByVal x As Variant) As Variant
    If Fires(x < 0) Then Sqrt = Null Else Sqrt = Sqr(x)
End Function

Private Function Absolute(ByVal x As Variant) As Variant
    If IsNull(x) Then Absolute = Null Else Absolute = Abs(x)
End Function

Private Function Sine(ByVal x As Variant) As Variant
    If IsNull(x) Then Sine = Null Else Sine = Sin(x)
End Function

Private Function Cosine(ByVal x As Variant) As Variant
    If IsNull(x) Then Cosine = Null Else Cosine = Cos(x)
End Function

Private Function Tangent(ByVal x As Variant) As Variant
    If IsNull(x) Then Tangent = Null Else Tangent = Tan(x)
End Function

Private Function Arctangent(ByVal x As Variant) As Variant
    If IsNull(x) Then Arctangent = Null Else Arctangent = Atn(x)
End Function

Private Function Tanh(ByVal x As Variant) As Variant
    If IsNull(x) Then
        Tanh = Null
    ElseIf Abs(x) < 0.005 Then
        ' The series, because the formula below loses its digits near zero.
        Tanh = x * (1# - x * x * (1# / 3# - x * x * 2# / 15#))
    Else
        Tanh = Sgn(x) * (1# - Exp(-2# * Abs(x))) / (1# + Exp(-2# * Abs(x)))
    End If
End Function

Private Function HalfTurn() As Double
    HalfTurn = 4# * Atn(1#)
End Function

Private Function UnlessError(ByVal x As Variant, ByVal other As Variant) As Variant
    If IsNull(x) Then UnlessError = other Else UnlessError = x
End Function

' A spreadsheet rounds the 15 digits that it shows, which are those that Str gives.
Private Function WholeBelow(ByVal x As Variant) As Variant
    If Fires(Absolute(x) >= 1E+15) Then WholeBelow = x Else WholeBelow = Int(Val(Str(x)))
End Function

' Away from zero if way is 1, towards it if -1, and to the nearest if 0, with halves going away.
Private Function RoundedTo(ByVal x As Variant, ByVal digits As Variant, ByVal way As Long) As Variant
    Dim places As Double, larger As Double, smaller As Double, units As Double
    RoundedTo = Null
    If IsNull(x) Or IsNull(digits) Then Exit Function
    places = Fix(Max(-100#, Min(100#, digits)))
    larger = (10# ^ Max(places, 0#))
    smaller = (10# ^ Max(-places, 0#))
    RoundedTo = x
    If Abs(x) >= 1E+15 * smaller / larger Then Exit Function
    units = Val(Str(Abs(x) * larger / smaller))
    If way = 0 Then units = units + 0.5
    If way = 1 Then units = -Int(-units) Else units = Int(units)
    RoundedTo = Sgn(x) * units * smaller / larger
End Function

Private Function RoundNearest(ByVal x As Variant, ByVal digits As Variant) As Variant
    RoundNearest = RoundedTo(x, digits, 0)
End Function

Private Function RoundAway(ByVal x As Variant, ByVal digits As Variant) As Variant
    RoundAway = RoundedTo(x, digits, 1)
End Function

Private Function RoundToward(ByVal x As Variant, ByVal digits As Variant) As Variant
    RoundToward = RoundedTo(x, digits, -1)
End Function
